/* CUPTI's range profiler, in the mode with a range for each kernel. A metric that the notes of a
 * kernel say nothing about counts 1. */
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "calls.h"
#include "counted.h"

#define CALL(name)                                                                        \
    SIM_PROFILER_CALL(given->structSize, CUpti_RangeProfiler_##name##_Params_STRUCT_SIZE, \
                      given->pPriv)
#define CALL_ON_OBJECT(name) \
    CALL(name);              \
    SIM_REQUIRE(given->pRangeProfilerObject && given->pRangeProfilerObject == enabled)

struct image {
    char metrics[8192]; /* each between spaces */
    size_t room, count;
    struct sim_work ranges[];
};

static struct CUpti_RangeProfiler_Object {
    CUcontext context;
    struct image *empty;
    struct image *image;
    bool is_started;
    size_t room, seen;
    struct sim_work *ranges;
} * enabled;

static void see_work(const struct sim_work *work)
{
    if (enabled && enabled->is_started && work->context == enabled->context &&
        work->kind == SIM_KERNEL && enabled->seen++ < enabled->room)
        enabled->ranges[enabled->seen - 1] = *work;
}

__attribute__((constructor)) static void observe(void)
{
    static struct sim_observer observer = { .queued = see_work };
    sim_observe(&observer);
}

/* Launches on other devices look at these, under the same lock. */
#define SET(variable, value) (sim_lock(), (variable) = (value), sim_unlock())

CUptiResult cuptiRangeProfilerEnable(CUpti_RangeProfiler_Enable_Params *given)
{
    CALL(Enable);
    sim_claim_counters(given->ctx);
    given->pRangeProfilerObject = sim_allocate(sizeof *enabled);
    given->pRangeProfilerObject->context = given->ctx;
    given->pRangeProfilerObject->empty = sim_allocate(sizeof(struct image));
    SET(enabled, given->pRangeProfilerObject);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerDisable(CUpti_RangeProfiler_Disable_Params *given)
{
    CALL_ON_OBJECT(Disable);
    sim_release_counters(enabled->context);
    SET(enabled, NULL);
    free(given->pRangeProfilerObject->ranges);
    return CUPTI_SUCCESS;
}

static size_t image_size(void)
{
    return sizeof(struct image) + enabled->empty->room * sizeof(struct sim_work);
}

CUptiResult
cuptiRangeProfilerGetCounterDataSize(CUpti_RangeProfiler_GetCounterDataSize_Params *given)
{
    CALL_ON_OBJECT(GetCounterDataSize);
    SIM_REQUIRE(given->numMetrics && given->maxNumRangeTreeNodes >= given->maxNumOfRanges);
    char *end = stpcpy(enabled->empty->metrics, " ");
    for (size_t i = 0; i < given->numMetrics; i++)
        end = stpcpy(stpcpy(end, given->pMetricNames[i]), " ");
    enabled->empty->room = given->maxNumOfRanges;
    given->counterDataSize = image_size();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerCounterDataImageInitialize(
    CUpti_RangeProfiler_CounterDataImage_Initialize_Params *given)
{
    CALL_ON_OBJECT(CounterDataImage_Initialize);
    SIM_REQUIRE(given->counterDataSize == image_size() && !enabled->is_started);
    memcpy(given->pCounterData, enabled->empty, sizeof *enabled->empty);
    return CUPTI_SUCCESS;
}

static void log_passes(const CUpti_RangeProfiler_SetConfig_Params *given)
{
    CUpti_Profiler_Host_GetNumOfPasses_Params passes = {
        CUpti_Profiler_Host_GetNumOfPasses_Params_STRUCT_SIZE, .configImageSize = given->configSize,
        .pConfigImage = (uint8_t *) given->pConfig
    };
    SIM_REQUIRE(!SIM_REAL(cuptiProfilerHostGetNumOfPasses)(&passes) && passes.numOfPasses > 0);
    char line[32];
    snprintf(line, sizeof line, "passes=%zu", passes.numOfPasses);
    sim_log(line);
}

CUptiResult cuptiRangeProfilerSetConfig(CUpti_RangeProfiler_SetConfig_Params *given)
{
    CALL_ON_OBJECT(SetConfig);
    SIM_REQUIRE(given->range == CUPTI_AutoRange && given->replayMode == CUPTI_KernelReplay);
    SIM_REQUIRE(given->numNestingLevels == 1 && given->minNestingLevel == 1 && !given->passIndex);
    SIM_REQUIRE(!enabled->image && given->counterDataImageSize == image_size());
    if (!getenv("SIM_ANY_METRIC"))
        log_passes(given);
    enabled->image = (struct image *) given->pCounterDataImage;
    SIM_REQUIRE(enabled->image->room > 0);
    enabled->room = given->maxRangesPerPass;
    enabled->ranges = calloc(enabled->room, sizeof *enabled->ranges);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerStart(CUpti_RangeProfiler_Start_Params *given)
{
    CALL_ON_OBJECT(Start);
    SIM_REQUIRE(enabled->image && !enabled->is_started);
    SET(enabled->is_started, true);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerStop(CUpti_RangeProfiler_Stop_Params *given)
{
    CALL_ON_OBJECT(Stop);
    SIM_REQUIRE(enabled->is_started);
    SET(enabled->is_started, false);
    given->isAllPassSubmitted = 1;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerDecodeData(CUpti_RangeProfiler_DecodeData_Params *given)
{
    CALL_ON_OBJECT(DecodeData);
    SIM_REQUIRE(!enabled->is_started);
    sim_profiler_synchronize(enabled->context);
    struct image *image = enabled->image;
    size_t kept = 0;
    while (kept < enabled->seen && kept < enabled->room && image->count < image->room)
        image->ranges[image->count++] = enabled->ranges[kept++];
    given->numOfRangeDropped = enabled->seen - kept;
    enabled->seen = 0;
    return CUPTI_SUCCESS;
}

CUptiResult
cuptiRangeProfilerGetCounterDataInfo(CUpti_RangeProfiler_GetCounterDataInfo_Params *given)
{
    CALL(GetCounterDataInfo);
    given->numTotalRanges = ((const struct image *) given->pCounterDataImage)->count;
    return CUPTI_SUCCESS;
}

static double evaluate(const struct sim_work *kernel, const char *metric)
{
    double copied = (double) kernel->notes[SIM_BYTES_COPIED];
    double doubles = (double) kernel->notes[SIM_DOUBLE_FMAS];
    double singles = (double) kernel->notes[SIM_SINGLE_FMAS];
    double halves = (double) kernel->notes[SIM_HALF_FMAS];
    const struct {
        const char *part;
        double number;
    } known[] = {
        { "gpu__time_duration.", (double) kernel->ns },
        { "_op_dfma_", doubles },
        { "_op_ffma_", singles },
        { "_op_hfma_", halves },
        { "_thread_inst_executed_op_", 0 },
        { "smsp__inst_executed.", (doubles + singles + halves + copied / 8) / 32 },
        { "dram__bytes.sum.per_second", kernel->ns ? 2e9 * copied / (double) kernel->ns : 0 },
        { "dram__bytes.", 2 * copied },
        { "dram__bytes_", copied },
        { "dram__sectors.", 2 * copied / 32 },
        { "lts__t_bytes.", 3 * copied },
        { "_hit_rate.", copied > 0 ? 20 : 80 },
        { "sm__warps_active.", 50 },
        { "sm__throughput.", kernel->ns < 2000000 ? 10 : 70 },
    };
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (strstr(metric, known[i].part))
            return known[i].number;
    return 1;
}

CUptiResult
cuptiProfilerHostEvaluateToGpuValues(CUpti_Profiler_Host_EvaluateToGpuValues_Params *given)
{
    SIM_PROFILER_CALL(given->structSize, CUpti_Profiler_Host_EvaluateToGpuValues_Params_STRUCT_SIZE,
                      given->pPriv);
    const struct image *image = (const struct image *) given->pCounterDataImage;
    SIM_REQUIRE(given->pHostObject && given->rangeIndex < image->count);
    for (size_t i = 0; i < given->numMetrics; i++) {
        SIM_REQUIRE(strstr(image->metrics, given->ppMetricNames[i]));
        given->pMetricValues[i] =
            evaluate(&image->ranges[given->rangeIndex], given->ppMetricNames[i]);
    }
    return CUPTI_SUCCESS;
}
