/* The C++ face of a component that the library measures: a bundle's member, or one by itself. */
#ifndef TIMEMORY_CXX_VIEW_HPP
#define TIMEMORY_CXX_VIEW_HPP

#include "timemory/cxx/registration.hpp"

namespace tim
{
namespace detail
{
inline std::string one_line(timemory_bundle *bundle)
{
    std::string text(timemory_bundle_format(bundle, nullptr, 0) + 1, '\0');
    timemory_bundle_format(bundle, &text[0], text.size());
    text.resize(std::strlen(text.c_str()));
    return text;
}

/* Makes a view of a bundle's member. The bundle keeps *home up to date when it moves. */
struct member_of {
    timemory_bundle *const *home;
};

template <class T, class Result> class view : public concepts::component
{
public:
    view()
    {
        create();
    }
    explicit view(member_of bundle) : home(bundle.home)
    {
    }
    /* A copy has the totals, and belongs to no bundle. */
    view(const view &other) : view()
    {
        combine(other, 1);
    }
    view &operator=(const view &other)
    {
        if (this != &other) {
            timemory_bundle_destroy(&own);
            home = nullptr;
            create();
            combine(other, 1);
        }
        return *this;
    }
    ~view()
    {
        timemory_bundle_destroy(&own);
    }

    template <class... Arguments> void start(const Arguments &...arguments)
    {
        apply(TIMEMORY_START, arguments...);
    }
    template <class... Arguments> void stop(const Arguments &...arguments)
    {
        apply(TIMEMORY_STOP, arguments...);
    }
    template <class... Arguments> void store(const Arguments &...arguments)
    {
        apply(TIMEMORY_STORE, arguments...);
    }
    template <class... Arguments> void mark_begin(const Arguments &...arguments)
    {
        apply(TIMEMORY_MARK_BEGIN, arguments...);
    }
    template <class... Arguments> void mark_end(const Arguments &...arguments)
    {
        apply(TIMEMORY_MARK_END, arguments...);
    }
    void measure()
    {
        apply(TIMEMORY_MEASURE);
    }
    void sample()
    {
        apply(TIMEMORY_SAMPLE);
    }
    void reset()
    {
        if (home)
            combine(view(*this), -1);
        else
            timemory_bundle_reset(&own);
    }

    /* The total of its finished laps, in the unit of the reports. */
    Result get() const
    {
        timemory_instance *self = instance();
        timemory_instance_apply(self, TIMEMORY_GET, nullptr, 0);
        Result result{};
        make_room(result, self ? self->component->value_count : 0);
        each_number(result, [&](unsigned i, auto &number) {
            if (self && i < self->component->value_count)
                number = static_cast<std::decay_t<decltype(number)>>(self->result[i].real);
        });
        return result;
    }
    Result get_display() const
    {
        return static_cast<const T *>(this)->get();
    }
    int64_t get_laps() const
    {
        return instance() ? static_cast<int64_t>(instance()->laps) : 0;
    }
    bool get_is_running() const
    {
        return instance() && instance()->running;
    }

    /* For the C interface; null if it is unavailable. */
    timemory_instance *instance() const
    {
        return timemory_bundle_member(bundle(), name_of<T>());
    }

    T &operator+=(const view &other)
    {
        combine(other, 1);
        return static_cast<T &>(*this);
    }
    T &operator-=(const view &other)
    {
        combine(other, -1);
        return static_cast<T &>(*this);
    }
    friend T operator+(T left, const T &right)
    {
        return left += right;
    }
    friend T operator-(T left, const T &right)
    {
        return left -= right;
    }
    template <class Char>
    friend std::basic_ostream<Char> &operator<<(std::basic_ostream<Char> &out, const view &self)
    {
        return out << self.text();
    }

protected:
    template <class... Arguments> void apply(int operation, const Arguments &...arguments)
    {
        auto list = to_arguments(arguments...);
        timemory_instance_apply(instance(), operation, list.data(), list.size());
    }
    timemory_bundle *bundle() const
    {
        return home ? *home : &own;
    }

    /* As in "0.125 sec wall". */
    std::string text() const
    {
        view alone(*this);
        std::string line = one_line(&alone.own);
        size_t start = line.find(" : ");
        return start == std::string::npos ? ""
                                          : line.substr(start + 3, line.rfind(" [") - start - 3);
    }

private:
    void create()
    {
        static timemory_bundle_type type = { sizeof type, name_of<T>(), nullptr,
                                             TIMEMORY_LIGHTWEIGHT, nullptr };
        timemory_bundle_init(&own, &type, "");
    }
    /* By way of a copy, or the other members of both bundles would be combined too. */
    void combine(const view &other, int sign)
    {
        if (home && other.home)
            timemory_bundle_combine(bundle(), view(other).bundle(), sign);
        else
            timemory_bundle_combine(bundle(), other.bundle(), sign);
    }

    mutable timemory_bundle own{};
    timemory_bundle *const *home = nullptr;
};
}
}

#endif
