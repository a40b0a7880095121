/* The class behind every kind of bundle. It is a timemory_bundle, and little more until it is asked
 * for a member. */
#ifndef TIMEMORY_CXX_BUNDLE_HPP
#define TIMEMORY_CXX_BUNDLE_HPP

#include <tuple>

#include "timemory/cxx/initializer.hpp"
#include "timemory/cxx/members.hpp"
#include "timemory/cxx/operations.hpp"
#include "timemory/cxx/selection.hpp"
#include "timemory/cxx/switches.hpp"

namespace tim
{
namespace detail
{
struct unopened {
};

template <class Tag, class... Listed> class bundle
{
    using flat = flatten<0, type_list<>, Listed...>;
    using members = typename flat::members;

public:
    using component_type = bundle;
    using auto_type = preset_bundle<starts_itself | is_scoped, Tag, Listed...>;

    bundle() : bundle("")
    {
    }
    explicit bundle(const char *label, scope::config options = {}) : bundle(unopened{})
    {
        open(*this, label, options.bits);
    }
    explicit bundle(const std::string &label, scope::config options = {})
        : bundle(label.c_str(), options)
    {
    }
    bundle(const std::string &label, bool stores, scope::config options = {}) : bundle(unopened{})
    {
        open(*this, label.c_str(), options.bits | (stores ? 0 : quirk::no_store::bits));
    }

    /* A copy has the label, members and totals, and is not running. */
    bundle(const bundle &other) : bundle(unopened{})
    {
        if (!other.live)
            return;
        bits = other.bits & ~(is_scoped | quirk::exit_report::bits);
        init(other.key().c_str());
        for (timemory_instance *one = nullptr; (one = timemory_bundle_next(&other.handle, one));)
            timemory_bundle_add(&handle, one->component->name);
        *this += other;
    }
    bundle(bundle &&other) noexcept : bundle(unopened{})
    {
        take_over(other);
    }
    bundle &operator=(bundle other) noexcept
    {
        close();
        take_over(other);
        return *this;
    }
    ~bundle()
    {
        close();
    }

    static initializer<bundle> &get_initializer()
    {
        return initializer<bundle>::instance();
    }

    template <class... Arguments> bundle &start(Arguments &&...arguments)
    {
        if (bits & stops_last && last() != this) {
            if (last())
                last()->stop();
            last() = this;
        }
        return apply<call::start>(TIMEMORY_START, arguments...);
    }
    template <class... Arguments> bundle &stop(Arguments &&...arguments)
    {
        forget_as_last();
        return apply<call::stop>(TIMEMORY_STOP, arguments...).refreshed(members{}, false);
    }
    template <class... Arguments> bundle &store(Arguments &&...arguments)
    {
        return apply<call::store>(TIMEMORY_STORE, arguments...);
    }
    template <class... Arguments> bundle &audit(Arguments &&...arguments)
    {
        return apply<call::audit>(TIMEMORY_AUDIT, arguments...);
    }
    template <class... Arguments> bundle &mark_begin(Arguments &&...arguments)
    {
        return apply<call::mark_begin>(TIMEMORY_MARK_BEGIN, arguments...);
    }
    template <class... Arguments> bundle &mark_end(Arguments &&...arguments)
    {
        return apply<call::mark_end>(TIMEMORY_MARK_END, arguments...);
    }
    template <class... Arguments> bundle &measure(Arguments &&...arguments)
    {
        return apply<call::measure>(TIMEMORY_MEASURE, arguments...).refreshed(members{});
    }
    template <class... Arguments> bundle &sample(Arguments &&...arguments)
    {
        return apply<call::sample>(TIMEMORY_SAMPLE, arguments...).refreshed(members{});
    }
    /* Replaces each member that has a constructor for these arguments. */
    template <class... Arguments> bundle &construct(Arguments &&...arguments)
    {
        auto list = to_arguments(arguments...);
        timemory_bundle_apply(&handle, TIMEMORY_CONSTRUCT, list.data(), list.size());
        each_own(members{}, [&](timemory_instance *self, auto own) {
            if (auto *object = own.slot_of(self).object)
                try_call(call::construct{}, *object, arguments...);
            own.refresh(self);
        });
        return *this;
    }
    template <class Number> bundle &add_secondary(const std::string &name, Number number)
    {
        return add_secondary(name, replace{}, number);
    }
    template <class Combine, class Number>
    bundle &add_secondary(const std::string &name, Combine combine, Number number)
    {
        each_tracker_for<Number>(&handle, [&](timemory_instance *tracker) {
            track(timemory_instance_secondary(tracker, name.c_str()), TIMEMORY_STORE, combine,
                  number);
        });
        return *this;
    }

    bundle &push()
    {
        timemory_bundle_push(&handle);
        return refreshed(members{});
    }
    bundle &pop()
    {
        timemory_bundle_pop(&handle);
        return refreshed(members{}, false);
    }
    bundle &reset()
    {
        timemory_bundle_reset(&handle);
        return refreshed(members{});
    }
    bundle &operator+=(const bundle &other)
    {
        timemory_bundle_combine(&handle, &other.handle, 1);
        return refreshed(members{});
    }
    bundle &operator-=(const bundle &other)
    {
        timemory_bundle_combine(&handle, &other.handle, -1);
        return refreshed(members{});
    }
    friend bundle operator+(bundle left, const bundle &right)
    {
        return std::move(left += right);
    }
    friend bundle operator-(bundle left, const bundle &right)
    {
        return std::move(left -= right);
    }

    /* Selects optional members. Others than those listed in its type are ignored. */
    template <class... Components> bundle &initialize()
    {
        TIMEMORY_FOR_PACK(has_member<Components, true>(members{})
                              ? timemory_bundle_add(&handle, name_of<Components>())
                              : void());
        return *this;
    }
    template <class T> bool init()
    {
        return initialize<T>().template get<T>() != nullptr;
    }
    bundle &initialize(const selection &chosen)
    {
        /* The library warns of an unknown name. */
        chosen.each([&](const char *name, bool is_known) {
            if (!is_known || is_listed(name, members{}))
                timemory_bundle_add(&handle, name);
        });
        return *this;
    }

    /* Never null for a member that is not optional: if that does not measure, it reads as zero. */
    template <class T> T *get() const
    {
        timemory_instance *found = live ? timemory_bundle_member(&handle, name_of<T>()) : nullptr;
        return found || has_member<T, false>(members{}) ? object_of<T>(found, is_own<T>{})
                                                        : nullptr;
    }
    /* A std::tuple of what each member's get() returns, or of (label, that). */
    auto get() const
    {
        return results(members{}, [](auto, auto result) { return result; });
    }
    auto get_labeled() const
    {
        return results(members{}, [](auto one, auto result) {
            return std::make_tuple(std::string(decltype(one)::type::label()), result);
        });
    }

    std::string key() const
    {
        const timemory_instance *first = timemory_bundle_next(&handle, nullptr);
        return first ? first->label : kept ? kept->label : "";
    }
    void rekey(const std::string &label)
    {
        timemory_bundle_relabel(&handle, label.c_str());
        if (kept)
            kept->label = label;
    }
    int64_t laps() const
    {
        uint64_t most = 0;
        for (timemory_instance *one = nullptr; (one = timemory_bundle_next(&handle, one));)
            most = one->laps > most ? one->laps : most;
        return static_cast<int64_t>(most);
    }
    std::string as_string() const
    {
        return one_line(&handle);
    }
    template <class Char>
    friend std::basic_ostream<Char> &operator<<(std::basic_ostream<Char> &out, const bundle &self)
    {
        return out << self.as_string();
    }
    /* For the C interface. */
    timemory_bundle *c_bundle()
    {
        return &handle;
    }

protected:
    explicit bundle(unopened)
    {
    }

    template <class Self> void open(Self &self, const char *label, unsigned options)
    {
        if (is_collecting<Tag>())
            open_now(self, label, options);
    }
    template <class Self> void open_now(Self &self, const char *label, unsigned options)
    {
        bits = options | flat::bits;
        if ((bits & (starts_itself | waits_for_start | stops_last)) == starts_itself &&
            !initializer<bundle>::is_in_use() && !initializer<Self>::is_in_use() &&
            !has_optional(members{})) {
            live = true;
            timemory_bundle_begin(&handle, type(), label);
        } else {
            open_in_steps(self, label);
        }
    }

private:
    timemory_bundle_type *type() const
    {
        /* Never destroyed, since destructors of statics may use markers. */
        static auto *types = new bundle_types(tag_name<Tag>(), members{});
        return types->with(bits);
    }
    void init(const char *label)
    {
        live = true;
        timemory_bundle_init(&handle, type(), label);
        if (has_optional(members{}))
            objects().label = join("", label);
    }
    template <class Self>
    __attribute__((noinline)) void open_in_steps(Self &self, const char *label)
    {
        init(label);
        if (!(bits & skips_initializer)) {
            initializer<bundle>::run(*this);
            if (!std::is_same<Self, bundle>::value)
                initializer<Self>::run(self);
        }
        if ((bits & (starts_itself | waits_for_start)) == starts_itself)
            start();
    }
    void close()
    {
        if (live && bits & (is_scoped | quirk::exit_report::bits))
            timemory_bundle_end(&handle);
        else if (live)
            timemory_bundle_destroy(&handle);
        forget_as_last();
        delete kept;
    }
    void take_over(bundle &other)
    {
        handle = std::exchange(other.handle, timemory_bundle{});
        live = std::exchange(other.live, false);
        bits = other.bits;
        if ((kept = std::exchange(other.kept, nullptr)))
            kept->home = &handle;
        if (bits & stops_last && last() == &other)
            last() = this;
    }

    static bundle *&last()
    {
        static thread_local bundle *running;
        return running;
    }
    void forget_as_last()
    {
        if (bits & stops_last && last() == this)
            last() = nullptr;
    }

    template <class Call, class... Arguments> bundle &apply(int operation, Arguments &...arguments)
    {
        if (live)
            operate<Call>(&handle, operation, members{}, rank<1>{}, arguments...);
        return *this;
    }
    template <class... Members, class Visit> void each_own(type_list<Members...>, Visit visit)
    {
        if (live)
            TIMEMORY_FOR_PACK(if_own<typename Members::type>(&handle, visit));
        static_cast<void>(visit);
    }
    bundle &refreshed(members all, bool even_running = true)
    {
        each_own(all, [&](timemory_instance *self, auto own) {
            if (even_running || !self->running)
                own.refresh(self);
        });
        return *this;
    }
    template <class... Members> static bool is_listed(const char *name, type_list<Members...>)
    {
        return name && any_bits({ std::strcmp(name, name_of<typename Members::type>()) == 0 ... });
    }

    kept_objects &objects() const
    {
        return *(kept ? kept : kept = new kept_objects(&handle));
    }
    template <class T> T *object_of(timemory_instance *found, true_type /* own */) const
    {
        T *object = found ? hooks<T>::slot_of(found).object : nullptr;
        /* One that came by way of a user bundle is not among those refreshed after each step. */
        if (object && !found->running && static_cast<uint64_t>(object->get_laps()) != found->laps)
            hooks<T>::refresh(found);
        return object ? object : objects().template get<T>();
    }
    template <class T> T *object_of(timemory_instance *, false_type) const
    {
        return objects().template get<T>(member_of{ &objects().home });
    }

    template <class Member, class Shape,
              class Result = std::decay_t<decltype(std::declval<typename Member::type &>().get())>,
              only_if<!std::is_void<Result>::value && !std::is_same<Result, no_value>::value> = 0>
    auto result_of(Shape shape, rank<1>) const
    {
        auto *object = get<typename Member::type>();
        auto shaped = shape(Member{}, object ? object->get() : Result{});
        return std::tuple<decltype(shaped)>(shaped);
    }
    template <class Member, class Shape> std::tuple<> result_of(Shape, rank<0>) const
    {
        return {};
    }
    template <class... Members, class Shape> auto results(type_list<Members...>, Shape shape) const
    {
        return std::tuple_cat(result_of<Members>(shape, rank<1>{})...);
    }

    mutable timemory_bundle handle{};
    mutable kept_objects *kept = nullptr;
    unsigned bits = 0;
    bool live = false; /* false if it was made while collection, or its tag, was off */
};
}
}

#endif
