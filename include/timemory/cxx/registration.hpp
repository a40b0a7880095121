/* Describes a C++ component to the library, once, at its first use. */
#ifndef TIMEMORY_CXX_REGISTRATION_HPP
#define TIMEMORY_CXX_REGISTRATION_HPP

#include "timemory/cxx/hooks.hpp"

namespace tim
{
namespace detail
{
/* Derived from component::base, as opposed to measured by the library and only viewed from C++. */
template <class T>
auto test_own(rank<1>) -> decltype(void(std::declval<typename T::accum_type>()), true_type{});
template <class T> false_type test_own(rank<0>);
template <class T> using is_own = decltype(test_own<T>(rank<1>{}));

#define TIMEMORY_DEFINE_LIFE_QUERY(name)                                                   \
    template <class T> auto name(rank<1>)->decltype(void(T::name()), timemory_life_hook()) \
    {                                                                                      \
        return [](const timemory_component *) noexcept { contained([] { T::name(); }); };  \
    }                                                                                      \
    template <class T> timemory_life_hook name(rank<0>)                                    \
    {                                                                                      \
        return nullptr;                                                                    \
    }

TIMEMORY_DEFINE_QUERY(bool, has_sample, false, sizeof(&T::sample) > 0)
TIMEMORY_DEFINE_QUERY(bool, has_measure, false, sizeof(&T::measure) > 0)
TIMEMORY_DEFINE_LIFE_QUERY(global_init)
TIMEMORY_DEFINE_LIFE_QUERY(thread_init)
TIMEMORY_DEFINE_LIFE_QUERY(thread_finalize)
TIMEMORY_DEFINE_LIFE_QUERY(global_finalize)
#undef TIMEMORY_DEFINE_LIFE_QUERY

template <class T> constexpr uint32_t report_flags()
{
    using namespace trait;
    return !report_count<T>::value * TIMEMORY_HIDE_COUNT |
           !report_depth<T>::value * TIMEMORY_HIDE_DEPTH |
           !report_metric_name<T>::value * TIMEMORY_HIDE_METRIC |
           !report_units<T>::value * TIMEMORY_HIDE_UNITS |
           !report_sum<T>::value * TIMEMORY_HIDE_SUM | !report_mean<T>::value * TIMEMORY_HIDE_MEAN |
           !(record_statistics<T>::value && report_statistics<T>::value) *
               TIMEMORY_HIDE_STATISTICS |
           !report_self<T>::value * TIMEMORY_HIDE_SELF |
           flat_storage<T>::value * TIMEMORY_ALWAYS_FLAT |
           timeline_storage<T>::value * TIMEMORY_ROW_PER_LAP |
           thread_scope_only<T>::value * TIMEMORY_KEEP_THREADS_APART |
           supports_flamegraph<T>::value * TIMEMORY_WRITE_FLAMEGRAPH;
}

template <class T, class... Tags> std::string tags_of(type_list<Tags...>)
{
    return join(" ", trait::is_timing_category<T>::value ? "category::timing" : "",
                trait::is_memory_category<T>::value ? "category::memory" : "", tag_name<Tags>()...);
}

/* Each shared library may have its own copy of T's statics, and must tell T from another component
 * of the same name, whose state it must not touch. */
template <class T> void *fingerprint()
{
    static const char local = 0;
    std::string name = type_name<T>();
    uintptr_t hash = hash_of(name) + sizeof(T);
    if (name.find("anonymous") != std::string::npos)
        hash ^= reinterpret_cast<uintptr_t>(&local);
    return reinterpret_cast<void *>(hash);
}

template <class T> void add_behaviour(timemory_component &component, true_type /* own */)
{
    static_assert(alignof(T) <= 64, "a component is aligned to at most 64 bytes");
    using run = hooks<T>;
    timemory_hook *operations = component.operations;
    component.state_size = sizeof(slot<T>);
    component.create = run::create;
    component.destroy = run::destroy;
    operations[TIMEMORY_RECORD] = run::recorder(rank<1>{});
    if (!operations[TIMEMORY_RECORD] || can_call<call::start, T>::value ||
        can_call<call::stop, T>::value) {
        operations[TIMEMORY_START] = run::start;
        operations[TIMEMORY_STOP] = run::stop;
    } else {
        component.assemble = run::tell_place;
        component.derive = run::tell_lap;
    }
    operations[TIMEMORY_STORE] = run::template operate<call::store>;
    operations[TIMEMORY_AUDIT] = run::template operate<call::audit>;
    operations[TIMEMORY_MARK_BEGIN] = run::template operate<call::mark_begin>;
    operations[TIMEMORY_MARK_END] = run::template operate<call::mark_end>;
    /* Without these hooks, the library takes the reading from record(). */
    if (!operations[TIMEMORY_RECORD] || can_call<call::sample, T>::value ||
        has_sample<T>(rank<1>{}))
        operations[TIMEMORY_SAMPLE] = run::template take_reading<call::sample>;
    if (!operations[TIMEMORY_RECORD] || can_call<call::measure, T>::value ||
        has_measure<T>(rank<1>{}))
        operations[TIMEMORY_MEASURE] = run::template take_reading<call::measure>;
    component.global_init = global_init<T>(rank<1>{});
    component.thread_init = thread_init<T>(rank<1>{});
    component.thread_finalize = thread_finalize<T>(rank<1>{});
    component.global_finalize = global_finalize<T>(rank<1>{});
}

template <class T> void add_behaviour(timemory_component &component, false_type /* a tracker */)
{
    component.flags |= TIMEMORY_TRACKS_DATA;
}

template <class Value> struct is_pair : false_type {
};
template <class First, class Second> struct is_pair<std::pair<First, Second>> : true_type {
};

template <class T, class Value> void describe(const std::string &name)
{
    std::string label = T::label();
    std::string description = T::description();
    std::string tags = tags_of<T>(typename trait::component_apis<T>::type{});
    timemory_component component{};
    component.size = sizeof component;
    component.name = name.c_str();
    component.label = label.c_str();
    component.description = description.c_str();
    component.tags = tags.c_str();
    component.flags = report_flags<T>() | is_pair<Value>::value * TIMEMORY_JSON_PAIR;
    component.start_priority = trait::start_priority<T>::value;
    component.stop_priority = trait::stop_priority<T>::value;
    component.data = fingerprint<T>();
    add_behaviour<T>(component, is_own<T>{});

    timemory_value values[TIMEMORY_MAX_VALUES] = {};
    std::string names[TIMEMORY_MAX_VALUES];
    std::string units[TIMEMORY_MAX_VALUES];
    Value example{};
    each_number(example, [&](unsigned i, auto number) {
        names[i] = name_of_value<T>(rank<1>{}, i);
        units[i] = unit_of_value<T>(rank<1>{}, i);
        values[i].name = std::is_arithmetic<Value>::value ? nullptr : names[i].c_str();
        values[i].unit = units[i].c_str();
        values[i].unit_size = size_of_unit<T>(rank<1>{}, i);
        values[i].quantity = trait::uses_timing_units<T>::value   ? TIMEMORY_QUANTITY_TIME
                             : trait::uses_memory_units<T>::value ? TIMEMORY_QUANTITY_MEMORY
                                                                  : TIMEMORY_QUANTITY_PLAIN;
        values[i].type = number_type<decltype(number)>();
        values[i].merge = trait::merge_rule<T>::value;
        component.values = values;
        component.value_count++;
    });
    timemory_component_register(&component);
}

/* The name that the library knows T by; "" if it has refused T, which it explains on stderr. */
template <class T, class Value> const char *registered_name()
{
    static const char *const known = [] {
        std::string name = plain_name(T::label());
        auto find = [&] {
            const timemory_component *found = timemory_component_find(name.c_str());
            return found && found->data == fingerprint<T>() ? found->name : "";
        };
        if (!*find())
            describe<T, Value>(name);
        return find();
    }();
    return known;
}

template <class T, only_if<is_own<T>::value> = 0> const char *name_of()
{
    return trait::is_available<T>::value ? registered_name<T, typename T::accum_type>() : "";
}

template <class T, only_if<!is_own<T>::value> = 0> const char *name_of()
{
    return trait::is_available<T>::value ? T::component_name() : "";
}
}
}

#endif
