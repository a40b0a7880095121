#include "components/absent.h"

#include "components/builtin.h"

#define FROM(system) "tpls::" #system " category::external"
#define COUNTER " category::hardware_counter"
#define DECORATOR " category::decorator"
#define LOGGER " category::logger"
#define GPU " device::gpu"

#define NEEDS(system) "this build has no adapter for " system
#define NO_INTERCEPTION "this build cannot intercept calls of the allocator"

/* clang-format off */
#define ABSENT(number, reason, ...) { { TIM_BUILTIN(TIMEMORY_##number##_idx), __VA_ARGS__ }, reason }
/* clang-format on */

const struct tim_absent_component tim_absent_components[] = {
    ABSENT(CPU_ROOFLINE_DP_FLOPS, NEEDS("PAPI"), .name = "cpu_roofline_dp_flops",
           .aliases = "cpu_roofline_dp cpu_roofline_double", .label = "cpu_roofline_op",
           .tags = FROM(papi) COUNTER TIM_TAG_TIMING),
    ABSENT(CPU_ROOFLINE_FLOPS, NEEDS("PAPI"), .name = "cpu_roofline_flops",
           .aliases = "cpu_roofline", .label = "cpu_roofline_op",
           .tags = FROM(papi) COUNTER TIM_TAG_TIMING),
    ABSENT(CPU_ROOFLINE_SP_FLOPS, NEEDS("PAPI"), .name = "cpu_roofline_sp_flops",
           .aliases = "cpu_roofline_sp cpu_roofline_single", .label = "cpu_roofline_op",
           .tags = FROM(papi) COUNTER TIM_TAG_TIMING),
    ABSENT(CRAYPAT_COUNTERS, NEEDS("CrayPat"), .name = "craypat_counters", .tags = FROM(craypat)),
    ABSENT(CRAYPAT_FLUSH_BUFFER, NEEDS("CrayPat"), .name = "craypat_flush_buffer",
           .tags = FROM(craypat)),
    ABSENT(CUDA_EVENT, NEEDS("CUDA"), .name = "cuda_event", .tags = FROM(nvidia) GPU),
    ABSENT(CUPTI_ACTIVITY, NEEDS("CUPTI"), .name = "cupti_activity",
           .tags = FROM(nvidia) GPU TIM_TAG_TIMING),
    ABSENT(CUPTI_COUNTERS, NEEDS("CUPTI"), .name = "cupti_counters",
           .tags = FROM(nvidia) GPU COUNTER),
    ABSENT(CUPTI_PCSAMPLING, NEEDS("CUPTI"), .name = "cupti_pcsampling",
           .aliases = "cuda_pcsampling", .tags = FROM(nvidia) GPU),
    ABSENT(GPU_ROOFLINE_DP_FLOPS, NEEDS("CUPTI"), .name = "gpu_roofline_dp_flops",
           .aliases = "gpu_roofline_dp gpu_roofline_double", .label = "gpu_roofline_counters",
           .tags = FROM(nvidia) GPU COUNTER TIM_TAG_TIMING),
    ABSENT(GPU_ROOFLINE_FLOPS, NEEDS("CUPTI"), .name = "gpu_roofline_flops",
           .aliases = "gpu_roofline", .label = "gpu_roofline_counters",
           .tags = FROM(nvidia) GPU COUNTER TIM_TAG_TIMING),
    ABSENT(GPU_ROOFLINE_HP_FLOPS, NEEDS("CUPTI"), .name = "gpu_roofline_hp_flops",
           .aliases = "gpu_roofline_hp gpu_roofline_half", .label = "gpu_roofline_counters",
           .tags = FROM(nvidia) GPU COUNTER TIM_TAG_TIMING),
    ABSENT(GPU_ROOFLINE_SP_FLOPS, NEEDS("CUPTI"), .name = "gpu_roofline_sp_flops",
           .aliases = "gpu_roofline_sp gpu_roofline_single", .label = "gpu_roofline_counters",
           .tags = FROM(nvidia) GPU COUNTER TIM_TAG_TIMING),
    ABSENT(HIP_EVENT, NEEDS("HIP"), .name = "hip_event", .tags = FROM(rocm) GPU),
    ABSENT(MALLOC_GOTCHA, NO_INTERCEPTION, .name = "malloc_gotcha",
           .tags = FROM(gotcha) TIM_TAG_MEMORY),
    ABSENT(PAPI_ARRAY, NEEDS("PAPI"), .name = "papi_array", .aliases = "papi_array_t",
           .label = "papi_array0", .tags = FROM(papi) COUNTER),
    ABSENT(PAPI_VECTOR, NEEDS("PAPI"), .name = "papi_vector", .aliases = "papi",
           .label = "papi_vector0", .tags = FROM(papi) COUNTER),
    ABSENT(ALLINEA_MAP, NEEDS("Arm MAP"), .name = "allinea_map", .aliases = "allinea forge",
           .tags = FROM(allinea)),
    ABSENT(CALIPER_MARKER, NEEDS("Caliper"), .name = "caliper_marker", .aliases = "caliper cali",
           .tags = FROM(caliper)),
    ABSENT(CALIPER_CONFIG, NEEDS("Caliper"), .name = "caliper_config", .tags = FROM(caliper)),
    ABSENT(CALIPER_LOOP_MARKER, NEEDS("Caliper"), .name = "caliper_loop_marker",
           .tags = FROM(caliper)),
    ABSENT(CRAYPAT_HEAP_STATS, NEEDS("CrayPat"), .name = "craypat_heap_stats",
           .tags = FROM(craypat)),
    ABSENT(CRAYPAT_RECORD, NEEDS("CrayPat"), .name = "craypat_record", .tags = FROM(craypat)),
    ABSENT(CRAYPAT_REGION, NEEDS("CrayPat"), .name = "craypat_region",
           .tags = FROM(craypat) DECORATOR),
    ABSENT(CUDA_PROFILER, NEEDS("CUDA"), .name = "cuda_profiler", .tags = FROM(nvidia)),
    ABSENT(GPERFTOOLS_CPU_PROFILER, NEEDS("gperftools"), .name = "gperftools_cpu_profiler",
           .aliases = "gperftools_cpu gperftools-cpu gperf_cpu_profiler gperf_cpu",
           .tags = FROM(gperftools) TIM_TAG_TIMING),
    ABSENT(GPERFTOOLS_HEAP_PROFILER, NEEDS("gperftools"), .name = "gperftools_heap_profiler",
           .aliases = "gperftools_heap gperftools-heap gperf_heap_profiler gperf_heap",
           .tags = FROM(gperftools) TIM_TAG_MEMORY),
    ABSENT(LIKWID_MARKER, NEEDS("LIKWID"), .name = "likwid_marker",
           .aliases = "likwid_perfmon_marker", .tags = FROM(likwid) DECORATOR COUNTER),
    ABSENT(LIKWID_NVMARKER, NEEDS("LIKWID"), .name = "likwid_nvmarker",
           .aliases = "likwid_nvmon_marker", .tags = FROM(likwid) GPU DECORATOR COUNTER),
    ABSENT(MEMORY_ALLOCATIONS, NO_INTERCEPTION, .name = "memory_allocations",
           .tags = FROM(gotcha) TIM_TAG_MEMORY),
    ABSENT(NVTX_MARKER, NEEDS("NVTX"), .name = "nvtx_marker", .aliases = "nvtx",
           .tags = FROM(nvidia) DECORATOR),
    ABSENT(OMPT_HANDLE, NEEDS("OpenMP tools"), .name = "ompt_handle",
           .aliases = "ompt openmp openmp_tools", .tags = FROM(openmp)),
    ABSENT(PERFETTO_TRACE, NEEDS("Perfetto"), .name = "perfetto_trace", .aliases = "perfetto"),
    ABSENT(ROCTX_MARKER, NEEDS("ROCTX"), .name = "roctx_marker", .aliases = "roctx",
           .tags = FROM(rocm) DECORATOR),
    ABSENT(TAU_MARKER, NEEDS("TAU"), .name = "tau_marker", .aliases = "tau", .label = "tau",
           .tags = FROM(tau)),
    ABSENT(VTUNE_EVENT, NEEDS("VTune"), .name = "vtune_event", .tags = FROM(intel) LOGGER),
    ABSENT(VTUNE_FRAME, NEEDS("VTune"), .name = "vtune_frame", .tags = FROM(intel) DECORATOR),
    ABSENT(VTUNE_PROFILER, NEEDS("VTune"), .name = "vtune_profiler", .tags = FROM(intel)),
};

const size_t tim_absent_component_count = TIM_COUNT_OF(tim_absent_components);
