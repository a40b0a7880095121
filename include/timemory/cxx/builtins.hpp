/* A type for each of the library's components. Those that it cannot measure vanish from bundles. */
#ifndef TIMEMORY_CXX_BUILTINS_HPP
#define TIMEMORY_CXX_BUILTINS_HPP

#include "timemory/cxx/selection.hpp"
#include "timemory/cxx/view.hpp"

namespace tim
{
namespace detail
{
using two_reals = std::pair<double, double>;
template <size_t N> using reals = std::array<double, N>;

template <class T, class Result> struct builtin : view<T, Result> {
    using view<T, Result>::view;

    static std::string label()
    {
        const timemory_component *found = timemory_component_find(T::component_name());
        return found && found->label ? found->label : T::component_name();
    }
    static std::string description()
    {
        const timemory_component *found = timemory_component_find(T::component_name());
        return found && found->description ? found->description : "";
    }
    /* Of its first value: the word after the number, unless that is already the label. */
    static std::string display_unit()
    {
        std::string text = builtin().text();
        size_t start = text.find(' ') + 1;
        size_t end = text.find(' ', start);
        return end == std::string::npos ? "" : text.substr(start, end - start);
    }
    static std::string get_label()
    {
        return label();
    }
    static std::string get_description()
    {
        return description();
    }
    static std::string get_display_unit()
    {
        return display_unit();
    }

    /* A raw reading of its first value, such as nanoseconds or bytes. */
    static int64_t record()
    {
        builtin alone;
        alone.apply(TIMEMORY_RECORD);
        const timemory_instance *self = alone.instance();
        return self && self->component->value_count ? self->result->integer : 0;
    }
};

/* A member that stands for others, chosen at run time. */
template <class T> struct user_bundle : builtin<T, no_value> {
    using builtin<T, no_value>::builtin;

    /* For the bundles that are made from now on. */
    template <class... Components> static void configure()
    {
        TIMEMORY_FOR_PACK(
            timemory_user_bundle_configure(T::component_name(), name_of<Components>()));
    }
    static void reset()
    {
        timemory_user_bundle_configure(T::component_name(), nullptr);
    }

    /* For this bundle alone. */
    template <class... Components> void insert()
    {
        TIMEMORY_FOR_PACK(timemory_bundle_add(this->bundle(), name_of<Components>()));
    }
    void start()
    {
        timemory_bundle_start(this->bundle());
    }
    void stop()
    {
        timemory_bundle_stop(this->bundle());
    }
};
}

template <class UserBundle> void configure(const detail::selection &chosen)
{
    timemory_user_bundle_configure(UserBundle::component_name(), chosen.names.c_str());
}

namespace component
{
/* Templates, so that the compiler works only on those that a program uses. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types */
#define TIMEMORY_COMPONENT_TYPE(name, parent, ...)                                         \
    template <class Unused = void> struct name##_type : detail::parent<__VA_ARGS__> {      \
        name##_type() = default;                                                           \
        explicit name##_type(detail::member_of owner) : detail::parent<__VA_ARGS__>(owner) \
        {                                                                                  \
        }                                                                                  \
        static const char *component_name()                                                \
        {                                                                                  \
            return #name;                                                                  \
        }                                                                                  \
    };                                                                                     \
    using name = name##_type<>
/* NOLINTEND(bugprone-macro-parentheses) */
#define TIMEMORY_BUILTIN(name, result) \
    TIMEMORY_COMPONENT_TYPE(name, builtin, name##_type<Unused>, result)
#define TIMEMORY_USER_BUNDLE(name) TIMEMORY_COMPONENT_TYPE(name, user_bundle, name##_type<Unused>)

TIMEMORY_BUILTIN(allinea_map, detail::no_value);
TIMEMORY_BUILTIN(caliper_config, detail::no_value);
TIMEMORY_BUILTIN(caliper_loop_marker, detail::no_value);
TIMEMORY_BUILTIN(caliper_marker, detail::no_value);
TIMEMORY_BUILTIN(cpu_clock, double);
TIMEMORY_BUILTIN(cpu_roofline_dp_flops, std::vector<double>);
TIMEMORY_BUILTIN(cpu_roofline_flops, std::vector<double>);
TIMEMORY_BUILTIN(cpu_roofline_sp_flops, std::vector<double>);
TIMEMORY_BUILTIN(cpu_util, double);
TIMEMORY_BUILTIN(craypat_counters, double);
TIMEMORY_BUILTIN(craypat_flush_buffer, double);
TIMEMORY_BUILTIN(craypat_heap_stats, detail::no_value);
TIMEMORY_BUILTIN(craypat_record, detail::no_value);
TIMEMORY_BUILTIN(craypat_region, detail::no_value);
TIMEMORY_BUILTIN(cuda_event, double);
TIMEMORY_BUILTIN(cuda_profiler, detail::no_value);
TIMEMORY_BUILTIN(cupti_activity, double);
TIMEMORY_BUILTIN(cupti_counters, double);
TIMEMORY_BUILTIN(cupti_pcsampling, double);
TIMEMORY_BUILTIN(current_peak_rss, detail::two_reals);
TIMEMORY_BUILTIN(gperftools_cpu_profiler, detail::no_value);
TIMEMORY_BUILTIN(gperftools_heap_profiler, detail::no_value);
TIMEMORY_BUILTIN(gpu_roofline_dp_flops, double);
TIMEMORY_BUILTIN(gpu_roofline_flops, double);
TIMEMORY_BUILTIN(gpu_roofline_hp_flops, double);
TIMEMORY_BUILTIN(gpu_roofline_sp_flops, double);
TIMEMORY_BUILTIN(hip_event, double);
TIMEMORY_BUILTIN(kernel_mode_time, double);
TIMEMORY_BUILTIN(likwid_marker, detail::no_value);
TIMEMORY_BUILTIN(likwid_nvmarker, detail::no_value);
TIMEMORY_BUILTIN(malloc_gotcha, double);
TIMEMORY_BUILTIN(memory_allocations, detail::no_value);
TIMEMORY_BUILTIN(monotonic_clock, double);
TIMEMORY_BUILTIN(monotonic_raw_clock, double);
TIMEMORY_BUILTIN(network_stats, detail::reals<8>);
TIMEMORY_BUILTIN(num_io_in, int64_t);
TIMEMORY_BUILTIN(num_io_out, int64_t);
TIMEMORY_BUILTIN(num_major_page_faults, int64_t);
TIMEMORY_BUILTIN(num_minor_page_faults, int64_t);
TIMEMORY_BUILTIN(nvtx_marker, detail::no_value);
TIMEMORY_BUILTIN(ompt_handle, detail::no_value);
TIMEMORY_BUILTIN(page_rss, double);
TIMEMORY_BUILTIN(papi_array, std::vector<double>);
TIMEMORY_BUILTIN(papi_vector, std::vector<double>);
TIMEMORY_BUILTIN(peak_rss, double);
TIMEMORY_BUILTIN(perf_event, std::vector<double>);
TIMEMORY_BUILTIN(perfetto_trace, detail::no_value);
TIMEMORY_BUILTIN(printer, detail::no_value);
TIMEMORY_BUILTIN(priority_context_switch, int64_t);
TIMEMORY_BUILTIN(process_cpu_clock, double);
TIMEMORY_BUILTIN(process_cpu_util, double);
TIMEMORY_BUILTIN(read_bytes, detail::two_reals);
TIMEMORY_BUILTIN(read_char, detail::two_reals);
TIMEMORY_BUILTIN(roctx_marker, detail::no_value);
TIMEMORY_BUILTIN(system_clock, double);
TIMEMORY_BUILTIN(tau_marker, detail::no_value);
TIMEMORY_BUILTIN(thread_cpu_clock, double);
TIMEMORY_BUILTIN(thread_cpu_util, double);
TIMEMORY_BUILTIN(timestamp, double);
TIMEMORY_BUILTIN(trip_count, int64_t);
TIMEMORY_BUILTIN(user_clock, double);
TIMEMORY_BUILTIN(user_mode_time, double);
TIMEMORY_BUILTIN(virtual_memory, double);
TIMEMORY_BUILTIN(voluntary_context_switch, int64_t);
TIMEMORY_BUILTIN(vtune_event, detail::no_value);
TIMEMORY_BUILTIN(vtune_frame, detail::no_value);
TIMEMORY_BUILTIN(vtune_profiler, detail::no_value);
TIMEMORY_BUILTIN(wall_clock, double);
TIMEMORY_BUILTIN(written_bytes, detail::reals<2>);
TIMEMORY_BUILTIN(written_char, detail::reals<2>);

TIMEMORY_USER_BUNDLE(user_global_bundle);
TIMEMORY_USER_BUNDLE(user_kokkosp_bundle);
TIMEMORY_USER_BUNDLE(user_mpip_bundle);
TIMEMORY_USER_BUNDLE(user_ncclp_bundle);
TIMEMORY_USER_BUNDLE(user_ompt_bundle);
TIMEMORY_USER_BUNDLE(user_profiler_bundle);
TIMEMORY_USER_BUNDLE(user_trace_bundle);

#undef TIMEMORY_COMPONENT_TYPE
#undef TIMEMORY_BUILTIN
#undef TIMEMORY_USER_BUNDLE

using real_clock = wall_clock;
using papi_array_t = papi_array;
using user_list_bundle = user_global_bundle;
using user_tuple_bundle = user_global_bundle;
}
}

#endif
