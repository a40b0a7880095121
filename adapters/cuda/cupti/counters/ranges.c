#include "cuda/cupti/counters/ranges.h"

#include <cupti_range_profiler.h>
#include <stdlib.h>

#include "cuda/cupti/counters/device.h"

/* The image is emptied after each launch, at a cost that grows with its room. */
#define ROOM_FOR_A_KERNEL 8
#define ROOM_FOR_A_GRAPH 2048
#define NO_MEMORY "there is no memory"

static struct {
    TIM_POINTER_TO(cuptiRangeProfilerEnable);
    TIM_POINTER_TO(cuptiRangeProfilerDisable);
    TIM_POINTER_TO(cuptiRangeProfilerGetCounterDataSize);
    TIM_POINTER_TO(cuptiRangeProfilerCounterDataImageInitialize);
    TIM_POINTER_TO(cuptiRangeProfilerSetConfig);
    TIM_POINTER_TO(cuptiRangeProfilerStart);
    TIM_POINTER_TO(cuptiRangeProfilerStop);
    TIM_POINTER_TO(cuptiRangeProfilerDecodeData);
    TIM_POINTER_TO(cuptiRangeProfilerGetCounterDataInfo);
} cupti;
static struct tim_binding binding = {
    TIM_CUPTI,
    TIM_SYMBOLS(
        TIM_NEEDED(cupti, cuptiRangeProfilerEnable), TIM_NEEDED(cupti, cuptiRangeProfilerDisable),
        TIM_NEEDED(cupti, cuptiRangeProfilerGetCounterDataSize),
        TIM_NEEDED(cupti, cuptiRangeProfilerCounterDataImageInitialize),
        TIM_NEEDED(cupti, cuptiRangeProfilerSetConfig), TIM_NEEDED(cupti, cuptiRangeProfilerStart),
        TIM_NEEDED(cupti, cuptiRangeProfilerStop), TIM_NEEDED(cupti, cuptiRangeProfilerDecodeData),
        TIM_NEEDED(cupti, cuptiRangeProfilerGetCounterDataInfo)),
};

static struct {
    struct tim_profiler_user *users; /* whose metrics are planned */
    uint8_t *availability;
    const char **names;
    struct tim_metric_plan plan;
    double *numbers;
    CUpti_RangeProfiler_Object *object;
    uint8_t *data;
    size_t data_size;
    bool is_started;
} session;
static size_t room = ROOM_FOR_A_KERNEL;

static struct tim_gpu_values *values_of(struct tim_profiler_user *user)
{
    return &((struct tim_range_user *) user)->values;
}

static const char *plan_for(const struct tim_chip *chip)
{
    size_t most = 1; /* for the duration, which all share */
    session.users = tim_profiler_users();
    for (struct tim_profiler_user *user = session.users; user; user = user->next)
        most += values_of(user)->term_count;
    session.plan.names = session.names = calloc(most, sizeof *session.names);
    session.numbers = calloc(most, sizeof *session.numbers);
    if (!session.names || !session.numbers)
        return NO_MEMORY;
    const char *problem =
        tim_cupti_explain("cuptiProfilerHostInitialize", tim_metric_plan_open(&session.plan, chip));
    if (problem)
        return problem;
    for (struct tim_profiler_user *user = session.users; user; user = user->next)
        tim_gpu_values_place(values_of(user), chip, &session.plan);
    if (session.plan.count == 0)
        return "this GPU has none of the metrics";
    return tim_cupti_explain("scheduling the metrics", tim_metric_plan_make(&session.plan));
}

static const char *empty_image(void)
{
    return TIM_TRY(cuptiRangeProfilerCounterDataImageInitialize,
                   &TIM_PARAMETERS(CUpti_RangeProfiler_CounterDataImage_Initialize_Params,
                                   .pRangeProfilerObject = session.object,
                                   .counterDataSize = session.data_size,
                                   .pCounterData = session.data));
}

static const char *enable(CUcontext context)
{
    CUpti_RangeProfiler_Enable_Params enabling =
        TIM_PARAMETERS(CUpti_RangeProfiler_Enable_Params, .ctx = context);
    const char *problem = TIM_TRY(cuptiRangeProfilerEnable, &enabling);
    if (problem)
        return problem;
    session.object = enabling.pRangeProfilerObject;
    CUpti_RangeProfiler_GetCounterDataSize_Params sizing = TIM_PARAMETERS(
        CUpti_RangeProfiler_GetCounterDataSize_Params, .pRangeProfilerObject = session.object,
        .pMetricNames = session.names, .numMetrics = session.plan.count, .maxNumOfRanges = room,
        .maxNumRangeTreeNodes = (uint32_t) room);
    if ((problem = TIM_TRY(cuptiRangeProfilerGetCounterDataSize, &sizing)))
        return problem;
    session.data_size = sizing.counterDataSize;
    session.data = calloc(session.data_size, 1);
    if ((problem = session.data ? empty_image() : NO_MEMORY))
        return problem;
    return TIM_TRY(cuptiRangeProfilerSetConfig,
                   &TIM_PARAMETERS(
                       CUpti_RangeProfiler_SetConfig_Params, .pRangeProfilerObject = session.object,
                       .configSize = session.plan.image_size, .pConfig = session.plan.image,
                       .counterDataImageSize = session.data_size, .pCounterDataImage = session.data,
                       .range = CUPTI_AutoRange, .replayMode = CUPTI_KernelReplay,
                       .maxRangesPerPass = room, .numNestingLevels = 1, .minNestingLevel = 1,
                       .targetNestingLevel = 1));
}

static size_t room_for(const struct tim_launch *launch)
{
    return launch->kernel ? room : ROOM_FOR_A_GRAPH;
}

static const char *open_session(const struct tim_launch *launch)
{
    struct tim_chip chip = { 0 };
    room = room_for(launch);
    const char *problem = tim_device_chip(launch->device, &chip.name);
    problem = problem ? problem : tim_device_availability(launch->context, &session.availability);
    chip.availability = session.availability;
    problem = problem ? problem : plan_for(&chip);
    return problem ? problem : enable(launch->context);
}

static const char *close_session(void)
{
    if (session.object)
        cupti.cuptiRangeProfilerDisable(&TIM_PARAMETERS(CUpti_RangeProfiler_Disable_Params,
                                                        .pRangeProfilerObject = session.object));
    tim_metric_plan_free(&session.plan);
    free(session.availability);
    free(session.names);
    free(session.numbers);
    free(session.data);
    memset(&session, 0, sizeof session);
    return NULL;
}

static const char *start(const struct tim_launch *launch)
{
    bool is_wanted = false;
    for (const struct tim_profiler_user *user = tim_profiler_users(); user; user = user->next)
        is_wanted |= user->measures;
    if (!is_wanted)
        return NULL;
    const char *problem = NULL;
    if (session.users != tim_profiler_users() || room != room_for(launch)) {
        close_session();
        problem = open_session(launch);
    }
    if (!problem)
        problem = TIM_TRY(cuptiRangeProfilerStart,
                          &TIM_PARAMETERS(CUpti_RangeProfiler_Start_Params,
                                          .pRangeProfilerObject = session.object));
    session.is_started = !problem;
    return problem;
}

static const char *charge(const struct tim_launch *launch, size_t range)
{
    const char *problem =
        tim_cupti_explain("cuptiProfilerHostEvaluateToGpuValues",
                          tim_metric_plan_evaluate(&session.plan, session.data, session.data_size,
                                                   range, session.numbers));
    for (struct tim_profiler_user *user = session.users; !problem && user; user = user->next) {
        union timemory_number numbers[TIM_MOST_EVENTS + 1];
        struct timemory_late_lap lap = { user->origin, user->component,
                                         launch->kernel ? launch->kernel : "(graph)",
                                         .values = numbers };
        tim_gpu_values_compute(values_of(user), session.numbers, numbers);
        tim_recorder()->add_late_laps(&lap, user->measures);
    }
    return problem;
}

static const char *stop(const struct tim_launch *launch)
{
    if (!session.is_started)
        return NULL;
    session.is_started = false;
    CUpti_RangeProfiler_Stop_Params stopping =
        TIM_PARAMETERS(CUpti_RangeProfiler_Stop_Params, .pRangeProfilerObject = session.object);
    CUpti_RangeProfiler_DecodeData_Params decoding = TIM_PARAMETERS(
        CUpti_RangeProfiler_DecodeData_Params, .pRangeProfilerObject = session.object);
    CUpti_RangeProfiler_GetCounterDataInfo_Params contents = TIM_PARAMETERS(
        CUpti_RangeProfiler_GetCounterDataInfo_Params, .pCounterDataImage = session.data,
        .counterDataImageSize = session.data_size);
    const char *problem;
    if ((problem = TIM_TRY(cuptiRangeProfilerStop, &stopping)) ||
        (problem = TIM_TRY(cuptiRangeProfilerDecodeData, &decoding)) ||
        (problem = TIM_TRY(cuptiRangeProfilerGetCounterDataInfo, &contents)))
        return problem;
    if (decoding.numOfRangeDropped > 0)
        tim_profiler_warn("leaves out some kernels", "only the first 2048 of a graph are counted");
    else if (contents.numTotalRanges == 0 && launch->kernel && launch->is_done)
        tim_profiler_warn("leaves out some kernels", "CUPTI gave no counts for them");
    for (size_t range = 0; !problem && range < contents.numTotalRanges; range++)
        problem = charge(launch, range);
    return problem ? problem : empty_image();
}

const char *tim_ranges_prepare(struct timemory_component *component)
{
    values_of(component->data)->component = component;
    const char *problem = tim_bind(&binding);
    return problem ? problem : tim_metrics_obstacle();
}

const char *tim_ranges_join(struct timemory_component *component)
{
    static const struct tim_profiler profiler = {
        CUPTI_PROFILER_RANGE_PROFILING, open_session, start, stop, .close = close_session,
        .awaits_each_kernel = true
    };

    component->values = values_of(component->data)->described;
    component->value_count = values_of(component->data)->count;
    return tim_profiler_join(&profiler, component);
}
