#include "components/absent.h"

#include "components/builtin.h"

#define FROM(system) "tpls::" #system " category::external"
#define COUNTER " category::hardware_counter"
#define DECORATOR " category::decorator"
#define LOGGER " category::logger"
#define GPU " device::gpu"

#define NEEDS(system) "this build has no adapter for " system

/* clang-format off */
#define ABSENT(number, reason, ...) { TIMEMORY_##number##_idx, reason, __VA_ARGS__ }
/* clang-format on */

/* A fifth of the size of whole descriptions, in the library's file. */
struct absent {
    int enumerator;
    const char *reason;
    const char *name;
    const char *aliases;
    const char *label;
    const char *description;
    const char *tags;
};

static const struct absent absent[] = {
    ABSENT(CPU_ROOFLINE_DP_FLOPS, NEEDS("PAPI"), .name = "cpu_roofline_dp_flops",
           .description = "CPU roofline of double-precision operations",
           .aliases = "cpu_roofline_dp cpu_roofline_double", .label = "cpu_roofline_op",
           .tags = FROM(papi) COUNTER TIM_TAG_TIMING),
    ABSENT(CPU_ROOFLINE_FLOPS, NEEDS("PAPI"), .name = "cpu_roofline_flops",
           .description = "CPU roofline of all floating-point operations",
           .aliases = "cpu_roofline", .label = "cpu_roofline_op",
           .tags = FROM(papi) COUNTER TIM_TAG_TIMING),
    ABSENT(CPU_ROOFLINE_SP_FLOPS, NEEDS("PAPI"), .name = "cpu_roofline_sp_flops",
           .description = "CPU roofline of single-precision operations",
           .aliases = "cpu_roofline_sp cpu_roofline_single", .label = "cpu_roofline_op",
           .tags = FROM(papi) COUNTER TIM_TAG_TIMING),
    ABSENT(CRAYPAT_COUNTERS, NEEDS("CrayPat"), .name = "craypat_counters",
           .description = "Hardware counters, read through CrayPat", .tags = FROM(craypat)),
    ABSENT(CRAYPAT_FLUSH_BUFFER, NEEDS("CrayPat"), .name = "craypat_flush_buffer",
           .description = "Bytes flushed from CrayPat's buffer", .tags = FROM(craypat)),
    ABSENT(CUDA_EVENT, NEEDS("CUDA"), .name = "cuda_event",
           .description = "Time between two events on a CUDA stream", .tags = FROM(nvidia) GPU),
    ABSENT(CUPTI_ACTIVITY, NEEDS("CUPTI"), .name = "cupti_activity",
           .description = "Time of CUDA kernels and copies",
           .tags = FROM(nvidia) GPU TIM_TAG_TIMING),
    ABSENT(CUPTI_COUNTERS, NEEDS("CUPTI"), .name = "cupti_counters",
           .description = "Hardware counters of CUDA kernels", .tags = FROM(nvidia) GPU COUNTER),
    ABSENT(CUPTI_PCSAMPLING, NEEDS("CUPTI"), .name = "cupti_pcsampling",
           .description = "Samples of CUDA kernels, by reason for stalling",
           .aliases = "cuda_pcsampling", .tags = FROM(nvidia) GPU),
    ABSENT(GPU_ROOFLINE_DP_FLOPS, NEEDS("CUPTI"), .name = "gpu_roofline_dp_flops",
           .description = "GPU roofline of double-precision operations",
           .aliases = "gpu_roofline_dp gpu_roofline_double", .label = "gpu_roofline_counters",
           .tags = FROM(nvidia) GPU COUNTER TIM_TAG_TIMING),
    ABSENT(GPU_ROOFLINE_FLOPS, NEEDS("CUPTI"), .name = "gpu_roofline_flops",
           .description = "GPU roofline of all floating-point operations",
           .aliases = "gpu_roofline", .label = "gpu_roofline_counters",
           .tags = FROM(nvidia) GPU COUNTER TIM_TAG_TIMING),
    ABSENT(GPU_ROOFLINE_HP_FLOPS, NEEDS("CUPTI"), .name = "gpu_roofline_hp_flops",
           .description = "GPU roofline of half-precision operations",
           .aliases = "gpu_roofline_hp gpu_roofline_half", .label = "gpu_roofline_counters",
           .tags = FROM(nvidia) GPU COUNTER TIM_TAG_TIMING),
    ABSENT(GPU_ROOFLINE_SP_FLOPS, NEEDS("CUPTI"), .name = "gpu_roofline_sp_flops",
           .description = "GPU roofline of single-precision operations",
           .aliases = "gpu_roofline_sp gpu_roofline_single", .label = "gpu_roofline_counters",
           .tags = FROM(nvidia) GPU COUNTER TIM_TAG_TIMING),
    ABSENT(HIP_EVENT, NEEDS("HIP"), .name = "hip_event",
           .description = "Time between two events on a HIP stream", .tags = FROM(rocm) GPU),
    ABSENT(PAPI_ARRAY, NEEDS("PAPI"), .name = "papi_array",
           .description = "Up to eight PAPI hardware counters", .aliases = "papi_array_t",
           .label = "papi_array0", .tags = FROM(papi) COUNTER),
    ABSENT(PAPI_VECTOR, NEEDS("PAPI"), .name = "papi_vector",
           .description = "Any number of PAPI hardware counters", .aliases = "papi",
           .label = "papi_vector0", .tags = FROM(papi) COUNTER),
    ABSENT(ALLINEA_MAP, NEEDS("Arm MAP"), .name = "allinea_map",
           .description = "Turns Arm MAP's sampling on", .aliases = "allinea forge",
           .tags = FROM(allinea)),
    ABSENT(CALIPER_MARKER, NEEDS("Caliper"), .name = "caliper_marker",
           .description = "Forwards regions to Caliper", .aliases = "caliper cali",
           .tags = FROM(caliper)),
    ABSENT(CALIPER_CONFIG, NEEDS("Caliper"), .name = "caliper_config",
           .description = "Starts and stops a Caliper configuration", .tags = FROM(caliper)),
    ABSENT(CALIPER_LOOP_MARKER, NEEDS("Caliper"), .name = "caliper_loop_marker",
           .description = "Forwards loops and their iterations to Caliper", .tags = FROM(caliper)),
    ABSENT(CRAYPAT_HEAP_STATS, NEEDS("CrayPat"), .name = "craypat_heap_stats",
           .description = "Has CrayPat record the state of the heap", .tags = FROM(craypat)),
    ABSENT(CRAYPAT_RECORD, NEEDS("CrayPat"), .name = "craypat_record",
           .description = "Turns CrayPat's recording on", .tags = FROM(craypat)),
    ABSENT(CRAYPAT_REGION, NEEDS("CrayPat"), .name = "craypat_region",
           .description = "Forwards regions to CrayPat", .tags = FROM(craypat) DECORATOR),
    ABSENT(CUDA_PROFILER, NEEDS("CUDA"), .name = "cuda_profiler",
           .description = "Turns the CUDA profiler on", .tags = FROM(nvidia)),
    ABSENT(GPERFTOOLS_CPU_PROFILER, NEEDS("gperftools"), .name = "gperftools_cpu_profiler",
           .description = "Turns the CPU profiler of gperftools on",
           .aliases = "gperftools_cpu gperftools-cpu gperf_cpu_profiler gperf_cpu",
           .tags = FROM(gperftools) TIM_TAG_TIMING),
    ABSENT(GPERFTOOLS_HEAP_PROFILER, NEEDS("gperftools"), .name = "gperftools_heap_profiler",
           .description = "Turns the heap profiler of gperftools on",
           .aliases = "gperftools_heap gperftools-heap gperf_heap_profiler gperf_heap",
           .tags = FROM(gperftools) TIM_TAG_MEMORY),
    ABSENT(LIKWID_MARKER, NEEDS("LIKWID"), .name = "likwid_marker",
           .description = "Forwards regions to LIKWID's CPU counters",
           .aliases = "likwid_perfmon_marker", .tags = FROM(likwid) DECORATOR COUNTER),
    ABSENT(LIKWID_NVMARKER, NEEDS("LIKWID"), .name = "likwid_nvmarker",
           .description = "Forwards regions to LIKWID's GPU counters",
           .aliases = "likwid_nvmon_marker", .tags = FROM(likwid) GPU DECORATOR COUNTER),
    ABSENT(NVTX_MARKER, NEEDS("NVTX"), .name = "nvtx_marker",
           .description = "Forwards regions to NVTX", .aliases = "nvtx",
           .tags = FROM(nvidia) DECORATOR),
    ABSENT(ROCTX_MARKER, NEEDS("ROCTX"), .name = "roctx_marker",
           .description = "Forwards regions to ROCTX", .aliases = "roctx",
           .tags = FROM(rocm) DECORATOR),
    ABSENT(TAU_MARKER, NEEDS("TAU"), .name = "tau_marker", .description = "Forwards regions to TAU",
           .aliases = "tau", .label = "tau", .tags = FROM(tau)),
    ABSENT(VTUNE_EVENT, NEEDS("VTune"), .name = "vtune_event",
           .description = "Forwards regions to VTune as events", .tags = FROM(intel) LOGGER),
    ABSENT(VTUNE_FRAME, NEEDS("VTune"), .name = "vtune_frame",
           .description = "Forwards regions to VTune as frames", .tags = FROM(intel) DECORATOR),
    ABSENT(VTUNE_PROFILER, NEEDS("VTune"), .name = "vtune_profiler",
           .description = "Turns VTune's collection on", .tags = FROM(intel)),
};

void tim_absent_components_visit(void (*visit)(const struct timemory_component *,
                                               const char *reason))
{
    static struct timemory_component whole[TIM_COUNT_OF(absent)];

    for (size_t i = 0; i < TIM_COUNT_OF(absent); i++) {
        const struct absent *one = &absent[i];
        whole[i] =
            (struct timemory_component){ TIM_BUILTIN(one->enumerator),    .name = one->name,
                                         .aliases = one->aliases,         .label = one->label,
                                         .description = one->description, .tags = one->tags };
        visit(&whole[i], one->reason);
    }
}
