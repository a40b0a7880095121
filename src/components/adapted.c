#include "components/adapted.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#include <timemory/unstable.h>

#include "build_options.h"
#include "components/builtin.h"
#include "components/registry.h"
#include "os/lock.h"
#include "os/own_calls.h"
#include "os/process.h"
#include "os/tool.h"

#define FROM(system) "tpls::" #system " category::external"
#define COUNTER " category::hardware_counter"
#define DECORATOR " category::decorator"
#define LOGGER " category::logger"
#define GPU " device::gpu"

#define FILE_OF(adapter) "libtimemory-" adapter ".so"
#define WHERE(adapter, is_built, absence) \
    (is_built) ? FILE_OF(adapter) : NULL, \
        (is_built) ? "this build has no " FILE_OF(adapter) : absence
#define IN(adapter, option) WHERE(adapter, TIM_##option, TIM_##option##_REASON)
#define IN_ROOFLINE                 \
    WHERE("counters", TIM_USE_PAPI, \
          TIM_USE_PAPI_REASON "; declare the work of your regions, as docs/roofline.md shows")

/* clang-format off */
#define ADAPTED(number, adapter, ...) { TIMEMORY_##number##_idx, adapter, __VA_ARGS__ }
/* clang-format on */

/* A fifth of the size of whole descriptions, in the library's file. */
struct known {
    int enumerator;
    const char *file;   /* NULL if the build left the component out */
    const char *reason; /* if there is no such file */
    const char *name;
    const char *aliases;
    const char *label;
    const char *description;
    const char *tags;
};

static const struct known known[] = {
    ADAPTED(CPU_ROOFLINE_DP_FLOPS, IN_ROOFLINE, .name = "cpu_roofline_dp_flops",
            .description = "CPU roofline of double-precision operations",
            .aliases = "cpu_roofline_dp cpu_roofline_double", .label = "cpu_roofline_op",
            .tags = FROM(papi) COUNTER TIM_TAG_TIMING),
    ADAPTED(CPU_ROOFLINE_FLOPS, IN_ROOFLINE, .name = "cpu_roofline_flops",
            .description = "CPU roofline of all floating-point operations",
            .aliases = "cpu_roofline", .label = "cpu_roofline_op",
            .tags = FROM(papi) COUNTER TIM_TAG_TIMING),
    ADAPTED(CPU_ROOFLINE_SP_FLOPS, IN_ROOFLINE, .name = "cpu_roofline_sp_flops",
            .description = "CPU roofline of single-precision operations",
            .aliases = "cpu_roofline_sp cpu_roofline_single", .label = "cpu_roofline_op",
            .tags = FROM(papi) COUNTER TIM_TAG_TIMING),
    ADAPTED(CRAYPAT_COUNTERS, IN("forward", USE_CRAYPAT), .name = "craypat_counters",
            .description = "Hardware counters, read through CrayPat", .tags = FROM(craypat)),
    ADAPTED(CRAYPAT_FLUSH_BUFFER, IN("forward", USE_CRAYPAT), .name = "craypat_flush_buffer",
            .description = "Bytes flushed from CrayPat's buffer", .tags = FROM(craypat)),
    ADAPTED(CUDA_EVENT, IN("cuda", USE_CUDA), .name = "cuda_event",
            .description = "Time between two events on a CUDA stream", .tags = FROM(nvidia) GPU),
    ADAPTED(CUPTI_ACTIVITY, IN("cuda", USE_CUPTI), .name = "cupti_activity",
            .description = "Time of CUDA kernels and copies",
            .tags = FROM(nvidia) GPU TIM_TAG_TIMING),
    { TIM_NUMBER_CUPTI_BYTES, IN("cuda", USE_CUPTI), .name = "cupti_bytes",
      .description = "Bytes of CUDA copies and memsets", .tags = FROM(nvidia) GPU TIM_TAG_MEMORY },
    { TIM_NUMBER_CUPTI_API, IN("cuda", USE_CUPTI), .name = "cupti_api",
      .description = "Time in calls of CUDA", .tags = FROM(nvidia) GPU TIM_TAG_TIMING },
    ADAPTED(CUPTI_COUNTERS, IN("cuda", CUPTI_COUNTERS), .name = "cupti_counters",
            .description = "Hardware counters of CUDA kernels", .tags = FROM(nvidia) GPU COUNTER),
    ADAPTED(CUPTI_PCSAMPLING, IN("cuda", CUPTI_COUNTERS), .name = "cupti_pcsampling",
            .description = "Samples of CUDA kernels, by reason for stalling",
            .aliases = "cuda_pcsampling", .tags = FROM(nvidia) GPU),
    ADAPTED(GPU_ROOFLINE_DP_FLOPS, IN("cuda", CUPTI_COUNTERS), .name = "gpu_roofline_dp_flops",
            .description = "GPU roofline of double-precision operations",
            .aliases = "gpu_roofline_dp gpu_roofline_double", .label = "gpu_roofline_counters",
            .tags = FROM(nvidia) GPU COUNTER TIM_TAG_TIMING),
    ADAPTED(GPU_ROOFLINE_FLOPS, IN("cuda", CUPTI_COUNTERS), .name = "gpu_roofline_flops",
            .description = "GPU roofline of all floating-point operations",
            .aliases = "gpu_roofline", .label = "gpu_roofline_counters",
            .tags = FROM(nvidia) GPU COUNTER TIM_TAG_TIMING),
    ADAPTED(GPU_ROOFLINE_HP_FLOPS, IN("cuda", HALF_ROOFLINE), .name = "gpu_roofline_hp_flops",
            .description = "GPU roofline of half-precision operations",
            .aliases = "gpu_roofline_hp gpu_roofline_half", .label = "gpu_roofline_counters",
            .tags = FROM(nvidia) GPU COUNTER TIM_TAG_TIMING),
    ADAPTED(GPU_ROOFLINE_SP_FLOPS, IN("cuda", CUPTI_COUNTERS), .name = "gpu_roofline_sp_flops",
            .description = "GPU roofline of single-precision operations",
            .aliases = "gpu_roofline_sp gpu_roofline_single", .label = "gpu_roofline_counters",
            .tags = FROM(nvidia) GPU COUNTER TIM_TAG_TIMING),
    ADAPTED(HIP_EVENT, IN("hip", USE_HIP), .name = "hip_event",
            .description = "Time between two events on a HIP stream", .tags = FROM(rocm) GPU),
    { TIM_NUMBER_CUDA_MEMORY, IN("cuda", USE_CUPTI), .name = "cuda_memory",
      .description = "Memory allocated on CUDA devices", .tags = FROM(nvidia) GPU TIM_TAG_MEMORY },
    { TIM_NUMBER_HIP_MEMORY, IN("hip", USE_HIP), .name = "hip_memory",
      .description = "Memory allocated on HIP devices", .tags = FROM(rocm) GPU TIM_TAG_MEMORY },
    ADAPTED(PAPI_ARRAY, IN("counters", USE_PAPI), .name = "papi_array",
            .description = "Up to eight PAPI hardware counters", .aliases = "papi_array_t",
            .label = "papi_array0", .tags = FROM(papi) COUNTER),
    ADAPTED(PAPI_VECTOR, IN("counters", USE_PAPI), .name = "papi_vector",
            .description = "Any number of PAPI hardware counters", .aliases = "papi",
            .label = "papi_vector0", .tags = FROM(papi) COUNTER),
    { TIM_NUMBER_PERF_EVENT, IN("counters", BUILD_SHARED_LIBS), .name = "perf_event",
      .description = "Counters of the processor and the kernel", .tags = COUNTER },
    ADAPTED(ALLINEA_MAP, IN("forward", USE_ALLINEA_MAP), .name = "allinea_map",
            .description = "Turns Arm MAP's sampling on", .aliases = "allinea forge",
            .tags = FROM(allinea)),
    ADAPTED(CALIPER_MARKER, IN("forward", USE_CALIPER), .name = "caliper_marker",
            .description = "Forwards regions to Caliper", .aliases = "caliper cali",
            .tags = FROM(caliper)),
    ADAPTED(CALIPER_CONFIG, IN("forward", USE_CALIPER), .name = "caliper_config",
            .description = "Starts and stops a Caliper configuration", .tags = FROM(caliper)),
    ADAPTED(CALIPER_LOOP_MARKER, IN("forward", USE_CALIPER), .name = "caliper_loop_marker",
            .description = "Forwards loops and their iterations to Caliper", .tags = FROM(caliper)),
    ADAPTED(CRAYPAT_HEAP_STATS, IN("forward", USE_CRAYPAT), .name = "craypat_heap_stats",
            .description = "Has CrayPat record the state of the heap", .tags = FROM(craypat)),
    ADAPTED(CRAYPAT_RECORD, IN("forward", USE_CRAYPAT), .name = "craypat_record",
            .description = "Turns CrayPat's recording on", .tags = FROM(craypat)),
    ADAPTED(CRAYPAT_REGION, IN("forward", USE_CRAYPAT), .name = "craypat_region",
            .description = "Forwards regions to CrayPat", .tags = FROM(craypat) DECORATOR),
    ADAPTED(CUDA_PROFILER, IN("cuda", USE_CUDA), .name = "cuda_profiler",
            .description = "Turns the CUDA profiler on", .tags = FROM(nvidia)),
    ADAPTED(GPERFTOOLS_CPU_PROFILER, IN("forward", GPERFTOOLS_CPU),
            .name = "gperftools_cpu_profiler",
            .description = "Turns the CPU profiler of gperftools on",
            .aliases = "gperftools_cpu gperftools-cpu gperf_cpu_profiler gperf_cpu",
            .tags = FROM(gperftools) TIM_TAG_TIMING),
    ADAPTED(GPERFTOOLS_HEAP_PROFILER, IN("forward", GPERFTOOLS_HEAP),
            .name = "gperftools_heap_profiler",
            .description = "Turns the heap profiler of gperftools on",
            .aliases = "gperftools_heap gperftools-heap gperf_heap_profiler gperf_heap",
            .tags = FROM(gperftools) TIM_TAG_MEMORY),
    ADAPTED(LIKWID_MARKER, IN("forward", USE_LIKWID_PERFMON), .name = "likwid_marker",
            .description = "Forwards regions to LIKWID's CPU counters",
            .aliases = "likwid_perfmon_marker", .tags = FROM(likwid) DECORATOR COUNTER),
    ADAPTED(LIKWID_NVMARKER, IN("forward", USE_LIKWID_NVMON), .name = "likwid_nvmarker",
            .description = "Forwards regions to LIKWID's GPU counters",
            .aliases = "likwid_nvmon_marker", .tags = FROM(likwid) GPU DECORATOR COUNTER),
    ADAPTED(NVTX_MARKER, IN("cuda", NVTX_MARKER), .name = "nvtx_marker",
            .description = "Forwards regions to NVTX", .aliases = "nvtx",
            .tags = FROM(nvidia) DECORATOR),
    ADAPTED(ROCTX_MARKER, IN("forward", USE_ROCTX), .name = "roctx_marker",
            .description = "Forwards regions to ROCTX", .aliases = "roctx",
            .tags = FROM(rocm) DECORATOR),
    ADAPTED(TAU_MARKER, IN("forward", USE_TAU), .name = "tau_marker",
            .description = "Forwards regions to TAU", .aliases = "tau", .label = "tau",
            .tags = FROM(tau)),
    ADAPTED(VTUNE_EVENT, IN("itt", USE_VTUNE), .name = "vtune_event",
            .description = "Forwards regions to VTune as events", .tags = FROM(intel) LOGGER),
    ADAPTED(VTUNE_FRAME, IN("itt", USE_VTUNE), .name = "vtune_frame",
            .description = "Forwards regions to VTune as frames", .tags = FROM(intel) DECORATOR),
    ADAPTED(VTUNE_PROFILER, IN("itt", USE_VTUNE), .name = "vtune_profiler",
            .description = "Turns VTune's collection on", .tags = FROM(intel)),
};

static struct adapted {
    struct timemory_component component;
    const struct timemory_adapted *own; /* NULL until the adapter has filled that in */
    struct tim_mutex preparing;
    const void *preparer; /* the address of a variable of that thread */
    bool is_prepared;
    const char *obstacle;
    const char *told; /* under tim_lock */
} adapted[TIM_COUNT_OF(known)];

static struct adapted *adapted_of(const struct timemory_component *component)
{
    return (uintptr_t) component - (uintptr_t) adapted < sizeof adapted
               ? (struct adapted *) component
               : NULL;
}

void tim_adapted_visit(void (*visit)(const struct timemory_component *))
{
    for (size_t i = 0; i < TIM_COUNT_OF(known); i++) {
        const struct known *one = &known[i];
        adapted[i].component =
            (struct timemory_component){ TIM_BUILTIN(one->enumerator),    .name = one->name,
                                         .aliases = one->aliases,         .label = one->label,
                                         .description = one->description, .tags = one->tags };
        visit(&adapted[i].component);
    }
}

/* Other threads may be reading the fields before `flags`, which stay. */
static void take_description(struct adapted *one, const struct timemory_adapted *own)
{
    size_t start = offsetof(struct timemory_component, flags);
    tim_lock();
    if (!one->own) {
        memcpy((char *) &one->component + start, (const char *) &own->component + start,
               sizeof one->component - start);
        one->own = own;
    }
    tim_unlock();
}

static const char *load(struct adapted *one)
{
    const struct known *entry = &known[one - adapted];
    if (!entry->file)
        return entry->reason;
    if (tim_is_set_id())
        return "a set-uid program loads no adapter";
    void *library = tim_tool_open(entry->file);
    const struct timemory_adapter *adapter = library ? dlsym(library, "timemory_adapter") : NULL;
    if (!adapter)
        return entry->reason;
    for (size_t i = 0; adapter->version == TIMEMORY_UNSTABLE_VERSION && adapter->components[i];
         i++) {
        if (strcmp(adapter->components[i]->component.name, entry->name) == 0) {
            take_description(one, adapter->components[i]);
            return NULL;
        }
    }
    return "this build's adapter does not have it";
}

const char *tim_adapted_load(const struct timemory_component *component)
{
    struct adapted *one = adapted_of(component);
    if (!one)
        return NULL;
    tim_hooks_suppressed++;
    const char *reason = load(one);
    tim_hooks_suppressed--;
    return reason;
}

const char *tim_adapted_prepare(const struct timemory_component *component)
{
    struct adapted *one = adapted_of(component);
    if (!one || !one->own->prepare)
        return NULL;
    if (TIM_ACQUIRE(one->is_prepared))
        return one->obstacle;
    if (TIM_LOAD(one->preparer) == &tim_hooks_suppressed)
        return "it is being set up";
    int saved_errno = errno;
    tim_mutex_lock(&one->preparing);
    if (!one->is_prepared) {
        TIM_STORE(one->preparer, &tim_hooks_suppressed);
        tim_hooks_suppressed++;
        one->obstacle = one->own->prepare(&one->component);
        tim_hooks_suppressed--;
        TIM_STORE(one->preparer, NULL);
        TIM_PUBLISH(one->is_prepared, true);
    }
    tim_mutex_unlock(&one->preparing);
    errno = saved_errno;
    return one->obstacle;
}

bool tim_adapted_is_news(const struct timemory_component *component, const char *reason)
{
    struct adapted *one = adapted_of(component);
    if (!one)
        return true;
    bool is_news = true;
    tim_lock();
    for (size_t i = 0; i < TIM_COUNT_OF(adapted); i++)
        is_news &= !adapted[i].told || strcmp(adapted[i].told, reason) != 0;
    one->told = reason;
    tim_unlock();
    return is_news;
}
