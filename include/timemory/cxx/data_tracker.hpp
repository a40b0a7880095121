/* Components that put a program's own numbers into the call tree. */
#ifndef TIMEMORY_CXX_DATA_TRACKER_HPP
#define TIMEMORY_CXX_DATA_TRACKER_HPP

#include "timemory/cxx/view.hpp"

namespace tim
{
namespace detail
{
struct replace {
    template <class T> T operator()(T, T next) const
    {
        return next;
    }
};

/* STORE or MARK_END on a tracker of Values, with any function to combine it with the lap's value.
 */
template <class Value, class Combine, class Number>
void track_as(timemory_instance *tracker, int operation, Combine &combine, Number number)
{
    Value so_far = tracker->running ? from_number<Value>(*tracker->value) : Value();
    Value next = static_cast<Value>(number);
    if (operation == TIMEMORY_MARK_END) {
        timemory_instance_apply(tracker, operation, to_arguments(next).data(), 1);
        if (!tracker->running)
            return;
        next = from_number<Value>(*tracker->value);
    }
    next = static_cast<Value>(combine(so_far, next));
    timemory_instance_apply(tracker, TIMEMORY_STORE, to_arguments(next).data(), 1);
}

template <class Combine, class Number>
void track(timemory_instance *tracker, int operation, Combine &combine, Number number)
{
    if (!tracker)
        return;
    uint32_t type = tracker->component->values[0].type;
    if (type == TIMEMORY_TYPE_REAL)
        track_as<double>(tracker, operation, combine, number);
    else if (type == TIMEMORY_TYPE_UNSIGNED)
        track_as<uint64_t>(tracker, operation, combine, number);
    else
        track_as<int64_t>(tracker, operation, combine, number);
}

/* The library's rule: if a bundle has trackers of a number's own type, only they take it. */
template <class Number, class Visit> void each_tracker_for(timemory_bundle *bundle, Visit visit)
{
    for (bool takes_any : { false, true }) {
        bool found = false;
        for (timemory_instance *member = nullptr;
             (member = timemory_bundle_next(bundle, member));) {
            if (member->component->flags & TIMEMORY_TRACKS_DATA &&
                (takes_any || member->component->values[0].type == number_type<Number>())) {
                visit(member);
                found = true;
            }
        }
        if (found)
            return;
    }
}

/* The library's secondary rows are gone at the end of a lap, so this finds its own at each use. */
template <class T, class Value> class tracker : public view<T, double>
{
    using shown = view<T, double>;

public:
    using value_type = Value;

    tracker() = default;
    explicit tracker(member_of bundle) : shown(bundle)
    {
    }
    tracker(const tracker &other) : shown(other)
    {
    }
    tracker &operator=(const tracker &other) /* NOLINT(bugprone-unhandled-self-assignment) */
    {
        shown::operator=(other);
        return *this;
    }
    ~tracker()
    {
        delete rows;
        delete branches[0];
        delete branches[1];
    }

    void store(Value number)
    {
        store(replace{}, number);
    }
    template <class Combine> void store(Combine combine, Value number)
    {
        update(TIMEMORY_STORE, combine, number);
    }
    void mark_begin(Value number)
    {
        timemory_instance_apply(row(), TIMEMORY_MARK_BEGIN, to_arguments(number).data(), 1);
    }
    void mark_end(Value number)
    {
        mark_end(replace{}, number);
    }
    template <class Combine> void mark_end(Combine combine, Value number)
    {
        update(TIMEMORY_MARK_END, combine, number);
    }

    /* The result lives as long as this tracker, and can have rows of its own. */
    T *add_secondary(const std::string &name, Value number)
    {
        return add_secondary(name, replace{}, number);
    }
    template <class Combine>
    T *add_secondary(const std::string &name, Combine combine, Value number)
    {
        T **link = &rows;
        for (uintptr_t bits = hash_of(name); *link && (*link)->row_name != name; bits >>= 1)
            link = &(*link)->branches[bits & 1];
        if (!*link) {
            static timemory_bundle *const nowhere = nullptr;
            *link = new T(member_of{ &nowhere });
            (*link)->parent = this;
            (*link)->row_name = name;
        }
        (*link)->store(combine, number);
        return *link;
    }

    /* With what the running lap has so far. */
    Value get() const
    {
        const timemory_instance *self = parent ? row() : shown::instance();
        if (!self)
            return Value();
        Value total = from_number<Value>(*self->total) +
                      (self->running ? from_number<Value>(*self->value) : Value());
        double size = self->component->values[0].unit_size;
        return size > 0 && size != 1 ? static_cast<Value>(static_cast<double>(total) / size)
                                     : total;
    }
    Value get_display() const
    {
        return get();
    }

private:
    timemory_instance *row() const
    {
        return parent ? timemory_instance_secondary(parent->row(), row_name.c_str())
                      : shown::instance();
    }
    template <class Combine> void update(int operation, Combine &combine, Value number)
    {
        if (timemory_instance *self = row())
            track_as<Value>(self, operation, combine, number);
    }

    /* A tree that branches on the hashes of their names, since <map> is slow to compile. */
    T *rows = nullptr;
    T *branches[2] = {};
    const tracker *parent = nullptr;
    std::string row_name;
};

template <class Value, class Tag> constexpr const char *predefined_tracker()
{
    return !std::is_same<Tag, project::timemory>::value ? nullptr
           : std::is_same<Value, intmax_t>::value       ? "data_tracker_integer"
           : std::is_same<Value, size_t>::value         ? "data_tracker_unsigned"
           : std::is_same<Value, double>::value         ? "data_tracker_floating"
                                                        : nullptr;
}
}

namespace component
{
/* Assign to label(), description(), display_unit() and unit() before its first use. */
template <class Value, class Tag = TIMEMORY_API>
struct data_tracker : detail::tracker<data_tracker<Value, Tag>, Value> {
    using detail::tracker<data_tracker, Value>::tracker;

    /* These are never destroyed, since destructors of statics may use markers. */
    static std::string &label()
    {
        static auto *text = new std::string(default_label());
        return *text;
    }
    static std::string &description()
    {
        static auto *text = new std::string("Numbers that the program stored");
        return *text;
    }
    static std::string &display_unit()
    {
        static auto *text = new std::string();
        return *text;
    }
    static Value &unit()
    {
        static Value size = 1;
        return size;
    }
    static std::string get_label()
    {
        return label();
    }
    static std::string get_display_unit()
    {
        return display_unit();
    }
    static Value get_unit()
    {
        return unit();
    }

    static const char *component_name()
    {
        const char *predefined = detail::predefined_tracker<Value, Tag>();
        return predefined ? predefined : detail::registered_name<data_tracker, Value>();
    }

private:
    static std::string default_label()
    {
        const char *predefined = detail::predefined_tracker<Value, Tag>();
        return predefined ? detail::replaced(predefined, "_tracker", "")
                          : detail::join("_", "data", detail::unqualified_name<Value>(),
                                         detail::unqualified_name<Tag>());
    }
};

using data_tracker_integer = data_tracker<intmax_t, project::timemory>;
using data_tracker_unsigned = data_tracker<size_t, project::timemory>;
using data_tracker_floating = data_tracker<double, project::timemory>;
}
}

#endif
