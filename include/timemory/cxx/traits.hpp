/* What a program can say about a component of its own, by specializing. */
#ifndef TIMEMORY_CXX_TRAITS_HPP
#define TIMEMORY_CXX_TRAITS_HPP

#include "timemory/api.hpp"
#include "timemory/component.h"

namespace tim
{
template <int N> using priority_constant = std::integral_constant<int, N>;
template <timemory_merge Rule> using merge_constant = std::integral_constant<timemory_merge, Rule>;

namespace trait
{
/* Its values are nanoseconds, or bytes, and follow the unit and precision settings. */
template <class T> struct uses_timing_units : false_type {
};
template <class T> struct uses_memory_units : false_type {
};
/* These give it the tags category::timing and category::memory. */
template <class T> struct is_timing_category : false_type {
};
template <class T> struct is_memory_category : false_type {
};
template <class T> struct component_apis {
    using type = type_list<>;
};

template <class T> struct start_priority : priority_constant<0> {
};
template <class T> struct stop_priority : priority_constant<0> {
};
template <class T> struct merge_rule : merge_constant<TIMEMORY_MERGE_SUM> {
};

template <class T> struct record_statistics : TIMEMORY_DEFAULT_STATISTICS_TYPE {
};
template <class T> struct report_count : true_type {
};
template <class T> struct report_depth : true_type {
};
template <class T> struct report_metric_name : true_type {
};
template <class T> struct report_units : true_type {
};
template <class T> struct report_sum : true_type {
};
template <class T> struct report_mean : true_type {
};
template <class T> struct report_statistics : true_type {
};
template <class T> struct report_self : true_type {
};
template <class T> struct flat_storage : false_type {
};
template <class T> struct timeline_storage : false_type {
};
template <class T> struct thread_scope_only : false_type {
};
template <class T> struct supports_flamegraph : false_type {
};
}
}

/* All at global scope. */
/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types */
#define TIMEMORY_DECLARE_COMPONENT(name) namespace tim { namespace component { struct name; } }
#define TIMEMORY_STATISTICS_TYPE(component, ...) \
    TIMEMORY_DEFINE_CONCRETE_TRAIT(record_statistics, component, true_type)
#define TIMEMORY_SET_COMPONENT_API(component, ...) \
    namespace tim { namespace trait { \
    template <> struct component_apis<component> { using type = type_list<__VA_ARGS__>; }; } }
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
