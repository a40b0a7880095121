/* The component cupti_pcsampling. A sample does not say which launch it belongs to, so the sampler
 * runs for one region at a time: a launch from another waits for the kernels before it. */
#include <stdlib.h>
#include <time.h>

#include "common/basics.h"
#include "cuda/cupti/counters/lines.h"
#include "cuda/cupti/counters/metrics.h"
#include "cuda/cupti/counters/profiler.h"
#include "cuda/cupti/counters/stalls.h"
#include "cuda/cupti/counters/tally.h"

#define MOST_REASONS 256
/* CUPTI counts an instruction's samples in 32 bits, and may take a billion a second. */
#define LONGEST_STRETCH_NS 1000000000
#define NO_MEMORY "there is no memory"
#define NO_REASONS "CUPTI names no known reason for stalling; it may not suit the driver"

/* clang-format off */
#define PARAMETERS(type, ...) ((type){ .size = type##Size, .ctx = session.context, __VA_ARGS__ })
#define ATTRIBUTE(type, ...) \
    { CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_##type, .attributeData = { __VA_ARGS__ } }
/* clang-format on */

static struct {
    TIM_POINTER_TO(cuptiPCSamplingEnable);
    TIM_POINTER_TO(cuptiPCSamplingDisable);
    TIM_POINTER_TO(cuptiPCSamplingGetNumStallReasons);
    TIM_POINTER_TO(cuptiPCSamplingGetStallReasons);
    TIM_POINTER_TO(cuptiPCSamplingSetConfigurationAttribute);
    TIM_POINTER_TO(cuptiPCSamplingStart);
    TIM_POINTER_TO(cuptiPCSamplingStop);
    TIM_POINTER_TO(cuptiPCSamplingGetData);
} cupti;
static struct tim_binding binding = {
    TIM_CUPTI,
    TIM_SYMBOLS(TIM_NEEDED(cupti, cuptiPCSamplingEnable), TIM_NEEDED(cupti, cuptiPCSamplingDisable),
                TIM_NEEDED(cupti, cuptiPCSamplingGetNumStallReasons),
                TIM_NEEDED(cupti, cuptiPCSamplingGetStallReasons),
                TIM_NEEDED(cupti, cuptiPCSamplingSetConfigurationAttribute),
                TIM_NEEDED(cupti, cuptiPCSamplingStart), TIM_NEEDED(cupti, cuptiPCSamplingStop),
                TIM_NEEDED(cupti, cuptiPCSamplingGetData)),
};

static struct tim_profiler_user self;

static struct {
    uint32_t period;
    size_t records;
    bool per_line;
    bool is_serialized;
} options;

struct buffer {
    CUpti_PCSamplingData data;
    CUpti_PCSamplingStallReason *reasons;
};

static struct {
    CUcontext context;
    bool is_enabled;
    size_t reason_count;
    uint32_t indexes[MOST_REASONS];
    struct tim_stall stalls[MOST_REASONS];
    struct buffer given; /* CUPTI fills it on its own, and moves its records to the other */
    struct buffer fetched;
    bool is_started;
    int64_t started_ns;
    struct tim_tally tally;
} session;

static const char *learn_reasons(void)
{
    const char *problem = TIM_TRY(cuptiPCSamplingGetNumStallReasons,
                                  &PARAMETERS(CUpti_PCSamplingGetNumStallReasonsParams,
                                              .numStallReasons = &session.reason_count));
    if (problem)
        return problem;
    if (session.reason_count == 0 || session.reason_count > MOST_REASONS)
        return NO_REASONS;
    char(*texts)[CUPTI_STALL_REASON_STRING_SIZE] = calloc(session.reason_count, sizeof *texts);
    if (!texts)
        return NO_MEMORY;
    char *names[MOST_REASONS];
    for (size_t i = 0; i < session.reason_count; i++)
        names[i] = texts[i];
    problem = TIM_TRY(cuptiPCSamplingGetStallReasons,
                      &PARAMETERS(CUpti_PCSamplingGetStallReasonsParams,
                                  .numStallReasons = session.reason_count,
                                  .stallReasonIndex = session.indexes, .stallReasons = names));
    bool knows_any = false;
    for (size_t i = 0; !problem && i < session.reason_count; i++) {
        session.stalls[i] = tim_stall_named(names[i]);
        knows_any |= session.stalls[i].is_sample;
    }
    free(texts);
    return problem || knows_any ? problem : NO_REASONS;
}

static bool allocate(struct buffer *buffer)
{
    CUpti_PCSamplingPCData *records = calloc(options.records, sizeof *records);
    buffer->data =
        (CUpti_PCSamplingData){ sizeof buffer->data, options.records, .pPcData = records };
    buffer->reasons = calloc(options.records, session.reason_count * sizeof *buffer->reasons);
    for (size_t i = 0; records && buffer->reasons && i < options.records; i++) {
        records[i].size = sizeof *records;
        records[i].stallReason = buffer->reasons + i * session.reason_count;
    }
    return records && buffer->reasons;
}

static const char *configure(void)
{
    CUpti_PCSamplingConfigurationInfo attributes[] = {
        ATTRIBUTE(SAMPLING_PERIOD, .samplingPeriodData = { options.period }),
        ATTRIBUTE(COLLECTION_MODE,
                  .collectionModeData = { options.is_serialized
                                              ? CUPTI_PC_SAMPLING_COLLECTION_MODE_KERNEL_SERIALIZED
                                              : CUPTI_PC_SAMPLING_COLLECTION_MODE_CONTINUOUS }),
        ATTRIBUTE(STALL_REASON, .stallReasonData = { session.reason_count, session.indexes }),
        ATTRIBUTE(ENABLE_START_STOP_CONTROL, .enableStartStopControlData = { 1 }),
        ATTRIBUTE(SAMPLING_DATA_BUFFER, .samplingDataBufferData = { &session.given.data }),
    };
    size_t count = TIM_COUNT_OF(attributes);
    const char *problem =
        TIM_TRY(cuptiPCSamplingSetConfigurationAttribute,
                &PARAMETERS(CUpti_PCSamplingConfigurationInfoParams, .numAttributes = count,
                            .pPCSamplingConfigurationInfo = attributes));
    for (size_t i = 0; !problem && i < count; i++)
        problem = tim_cupti_explain("configuring the sampler", attributes[i].attributeStatus);
    return problem;
}

static const char *open_session(const struct tim_launch *launch)
{
    session.context = launch->context;
    const char *problem =
        TIM_TRY(cuptiPCSamplingEnable, &PARAMETERS(CUpti_PCSamplingEnableParams, .pPriv = NULL));
    session.is_enabled = !problem;
    if (problem || (problem = learn_reasons()))
        return problem;
    return allocate(&session.given) && allocate(&session.fetched) ? configure() : NO_MEMORY;
}

static struct tim_stall stall_at(uint32_t index)
{
    for (size_t i = 0; i < session.reason_count; i++)
        if (session.indexes[i] == index)
            return session.stalls[i];
    return (struct tim_stall){ 0 };
}

/* A function's name is shared among records, also later ones, so it is never freed. */
static bool count_records(const CUpti_PCSamplingData *data)
{
    bool has_memory = true;
    for (const CUpti_PCSamplingPCData *record = data->pPcData;
         record < data->pPcData + data->totalNumPcs; record++) {
        union timemory_number values[TIMEMORY_MAX_VALUES] = { 0 };
        for (size_t i = 0; i < record->stallReasonCount; i++) {
            struct tim_stall stall = stall_at(record->stallReason[i].pcSamplingStallReasonIndex);
            if (stall.value)
                values[stall.value].integer += record->stallReason[i].samples;
            if (stall.is_sample)
                values[0].integer += record->stallReason[i].samples;
        }
        has_memory &=
            tim_tally_add(&session.tally, record->functionName ? record->functionName : "(kernel)",
                          options.per_line ? tim_line_of(record) : NULL, values);
    }
    if (data->droppedSamples == 0)
        return has_memory;
    union timemory_number values[TIMEMORY_MAX_VALUES] = { 0 };
    values[self.component->value_count - 1].integer = (int64_t) data->droppedSamples;
    tim_profiler_warn("has dropped samples", "raise TIMEMORY_CUPTI_PCSAMPLING_PERIOD");
    return tim_tally_add(&session.tally, "(dropped)", NULL, values) && has_memory;
}

/* A call may bring nothing but the news of further records. Any that are left behind would go to
 * the next region. */
static const char *fetch(void)
{
    CUpti_PCSamplingData *data = &session.fetched.data;
    const CUpti_PCSamplingData *given = &session.given.data;
    const char *problem = NULL;
    int empty_calls = 0;
    do {
        *data = (CUpti_PCSamplingData){ sizeof *data, options.records, .pPcData = data->pPcData };
        CUptiResult result = cupti.cuptiPCSamplingGetData(
            &PARAMETERS(CUpti_PCSamplingGetDataParams, .pcSamplingData = data));
        if (data->hardwareBufferFull)
            problem = "the GPU's buffer overflowed; raise TIMEMORY_CUPTI_PCSAMPLING_PERIOD";
        else if (!(problem = tim_cupti_explain("cuptiPCSamplingGetData", result)))
            problem = count_records(data) ? NULL : NO_MEMORY;
        empty_calls = data->totalNumPcs > 0 ? 0 : empty_calls + 1;
    } while (!problem && empty_calls < 2 &&
             (data->remainingNumPcs > 0 || given->totalNumPcs > 0 || given->remainingNumPcs > 0));
    tim_tally_charge(&session.tally);
    return problem;
}

static const char *stop(void)
{
    session.is_started = false;
    const char *problem =
        TIM_TRY(cuptiPCSamplingStop, &PARAMETERS(CUpti_PCSamplingStopParams, .pPriv = NULL));
    return problem ? problem : fetch();
}

static const char *flush(bool waits)
{
    if (!session.is_started)
        return NULL;
    if (!waits)
        return fetch();
    const char *problem = tim_profiler_synchronize();
    return problem ? problem : stop();
}

static const char *before_launch(const struct tim_launch *launch)
{
    if (self.measures && options.is_serialized && !launch->kernel)
        tim_profiler_warn(
            "leaves out some kernels",
            "CUPTI samples no graph while TIMEMORY_CUPTI_PCSAMPLING_SERIALIZED is on");
    if (session.is_started && self.measures &&
        tim_monotonic_ns() - session.started_ns < LONGEST_STRETCH_NS &&
        memcmp(&self.origin, &session.tally.origin, sizeof self.origin) == 0)
        return NULL;
    /* Kernels from before the start would be sampled too. */
    const char *problem = session.is_started ? flush(true)
                          : self.measures    ? tim_profiler_synchronize()
                                             : NULL;
    if (problem || !self.measures)
        return problem;
    session.tally = (struct tim_tally){ self.component, .origin = self.origin };
    session.started_ns = tim_monotonic_ns();
    problem =
        TIM_TRY(cuptiPCSamplingStart, &PARAMETERS(CUpti_PCSamplingStartParams, .pPriv = NULL));
    session.is_started = !problem;
    return problem;
}

static const char *after_launch(const struct tim_launch *launch)
{
    (void) launch;
    return options.is_serialized ? flush(true) : NULL;
}

/* It does not wait: the program may be leaving a kernel behind that never ends. */
static const char *close_session(void)
{
    const char *problem = session.is_started ? stop() : NULL;
    if (session.is_enabled && cupti.cuptiPCSamplingDisable(&PARAMETERS(
                                  CUpti_PCSamplingDisableParams, .pPriv = NULL)) != CUPTI_SUCCESS)
        return problem ? problem : "CUPTI's sampler did not stop"; /* and may use its buffer */
    if (!problem && session.tally.component) {
        session.given.data.droppedSamples = 0; /* it may repeat what has been fetched */
        problem = count_records(&session.given.data) ? NULL : NO_MEMORY;
        tim_tally_charge(&session.tally);
    }
    free(session.given.data.pPcData);
    free(session.given.reasons);
    free(session.fetched.data.pPcData);
    free(session.fetched.reasons);
    memset(&session, 0, sizeof session);
    return problem;
}

static const char *prepare(struct timemory_component *component)
{
    static struct tim_profiler profiler = {
        CUPTI_PROFILER_PC_SAMPLING, open_session, before_launch, after_launch, flush,
        .close = close_session
    };

    options.period = (uint32_t) strtoul(timemory_setting_get("CUPTI_PCSAMPLING_PERIOD"), NULL, 10);
    options.records = strtoul(timemory_setting_get("CUPTI_PCSAMPLING_NUM_COLLECT"), NULL, 10);
    options.per_line = tim_is_on("CUPTI_PCSAMPLING_PER_LINE");
    options.is_serialized = profiler.awaits_each_kernel = tim_is_on("CUPTI_PCSAMPLING_SERIALIZED");
    if (!tim_is_on("CUPTI_PCSAMPLING_REGION_TOTALS"))
        component->flags &= ~TIMEMORY_CHARGED_LATE;
    tim_stalls_choose(component);
    const char *problem = tim_bind(&binding);
    problem = problem ? problem : tim_metrics_obstacle(); /* the sampler needs them too */
    problem = problem ? problem : tim_profiler_join(&profiler, component);
    return problem || !options.per_line ? problem : tim_lines_watch_modules();
}

const struct timemory_adapted tim_adapted_cupti_pcsampling = {
    TIM_PROFILER_COMPONENT("cupti_pcsampling", &self,
                           TIMEMORY_HIDE_UNITS | TIMEMORY_HIDE_MEAN | TIMEMORY_HIDE_STATISTICS |
                               TIMEMORY_HIDE_SELF),
    prepare
};
