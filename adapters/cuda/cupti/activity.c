/* cupti_activity, with cupti_bytes and cupti_api for what must not be added to its times. */
#include "cuda/cupti/activity.h"

#include <stdio.h>

#include "cuda/cupti/activity_kinds.h"
#include "cuda/cupti/activity_record.h"
#include "cuda/cupti/records.h"

#define BATCH 64

struct part {
    const char *name;
    unsigned groups;
    struct tim_cupti_reader reader;
    CUpti_ActivityKind kinds[TIM_MOST_KINDS];
    bool is_started;
};

static struct part times, bytes, calls;
static int holders;

/* Only in the readers' functions, which take turns. */
static struct {
    struct timemory_late_lap laps[BATCH];
    union timemory_number values[BATCH];
    char tracks[BATCH][40];
    size_t count;
    bool has_clock;
} batch;

bool tim_activity_is_wanted(void)
{
    return __atomic_load_n(&holders, __ATOMIC_RELAXED) > 0;
}

TIMEMORY_VISIBLE void timemory_gpu_hold(int change);

void timemory_gpu_hold(int change)
{
    __atomic_add_fetch(&holders, change, __ATOMIC_RELAXED);
}

static void end_batch(void)
{
    if (batch.count)
        tim_recorder()->add_late_laps(batch.laps, batch.count);
    batch.count = 0;
    batch.has_clock = false;
}

static struct timemory_late_lap *add_lap(const struct part *part,
                                         const struct timemory_origin *origin, const char *label,
                                         uint64_t amount)
{
    if (batch.count == BATCH)
        end_batch();
    size_t at = batch.count++;
    batch.values[at].integer = (int64_t) amount;
    batch.laps[at] = (struct timemory_late_lap){ *origin, part->reader.component, label,
                                                 .values = &batch.values[at] };
    return &batch.laps[at];
}

/* NULL if the record is not to be measured. */
static struct timemory_late_lap *add_activity(const struct part *part,
                                              const struct tim_activity *activity, uint64_t amount)
{
    struct timemory_origin origin;
    enum tim_cause cause = tim_cupti_cause(&part->reader, activity->correlation, &origin);
    if (cause == TIM_CAUSE_UNKNOWN && activity->runtime_correlation)
        cause = tim_cupti_cause(&part->reader, activity->runtime_correlation, &origin);
    if (cause == TIM_CAUSE_UNMEASURED)
        return NULL;
    struct timemory_late_lap *lap = add_lap(part, &origin, activity->label, amount);
    if (cause == TIM_CAUSE_UNKNOWN && (activity->correlation || part != &calls)) {
        lap->label = "(unknown launch)";
        lap->detail = activity->label;
    }
    return lap;
}

/* A lap of no length must not lower the mean and the minimum of a region, so it goes to the top. */
static struct timemory_late_lap *add_time(const struct part *part,
                                          const struct tim_activity *activity)
{
    bool is_timed = activity->start && activity->end >= activity->start;
    struct timemory_late_lap *lap =
        add_activity(part, activity, is_timed ? activity->end - activity->start : 0);
    if (!lap || is_timed)
        return lap;
    lap->origin.place.opaque[0] = 0;
    lap->label = "(not timed)";
    lap->detail = activity->label;
    tim_recorder()->warn("%s lacks the time of work that had not ended, or that CUPTI could not "
                         "time; the row '(not timed)' counts it",
                         part->name);
    return NULL;
}

static void read_time(const CUpti_Activity *record)
{
    struct tim_activity activity = tim_activity_of(record);
    struct timemory_late_lap *lap = add_time(&times, &activity);
    if (!lap)
        return;
    if (!batch.has_clock)
        tim_activity_set_clock();
    batch.has_clock = true;
    char *track = batch.tracks[lap - batch.laps];
    snprintf(track, sizeof *batch.tracks, "GPU %u, stream %u", activity.device, activity.stream);
    lap->track = track;
    lap->start = tim_activity_tick(activity.start);
    lap->end = tim_activity_tick(activity.end);
}

static void read_bytes(const CUpti_Activity *record)
{
    struct tim_activity activity = tim_activity_of(record);
    add_activity(&bytes, &activity, activity.bytes);
}

static void read_call(const CUpti_Activity *record)
{
    struct tim_activity activity = tim_activity_of(record);
    add_time(&calls, &activity);
}

static void count_dropped(const struct part *part, size_t count)
{
    struct timemory_origin top;
    if (tim_cupti_cause(&part->reader, 0, &top) == TIM_CAUSE_UNMEASURED)
        return;
    tim_recorder()->warn("CUPTI has dropped records, so the GPU's totals are too low; the row "
                         "'(dropped records)' counts them");
    while (count--)
        add_lap(part, &top, "(dropped records)", 0);
}

static void lose_times(size_t count)
{
    count_dropped(&times, count);
}

static void lose_bytes(size_t count)
{
    count_dropped(&bytes, count);
}

static void lose_calls(size_t count)
{
    count_dropped(&calls, count);
}

/* Functions that only describe a graph's nodes would crowd out the calls that wait for records. */
static bool transfers(const char *function)
{
    return strstr(function, "GraphLaunch") ||
           (!strstr(function, "Graph") &&
            (strstr(function, "Memcpy") || strstr(function, "Memset")));
}

static bool starts_work(const char *function)
{
    return strstr(function, "Launch") || transfers(function);
}

static bool is_any(const char *function)
{
    return function != NULL;
}

#define READER(causes_, read_, lose_)                \
    .reader = { .causes = (causes_),                 \
                .is_wanted = tim_activity_is_wanted, \
                .read = (read_),                     \
                .lose = (lose_),                     \
                .end_batch = end_batch }

static struct part times = { "cupti_activity", TIM_KERNELS | TIM_TRANSFERS,
                             READER(starts_work, read_time, lose_times) };
static struct part bytes = { "cupti_bytes", TIM_TRANSFERS,
                             READER(transfers, read_bytes, lose_bytes) };
static struct part calls = { "cupti_api", TIM_HOST_CALLS, READER(is_any, read_call, lose_calls) };

static const char *start_part(struct part *part, bool is_named)
{
    CUpti_ActivityKind kinds[TIM_MOST_KINDS];
    tim_activity_kinds(part->groups, is_named, kinds);
    if (!kinds[0] || __atomic_exchange_n(&part->is_started, true, __ATOMIC_RELAXED))
        return NULL;
    memcpy(part->kinds, kinds, sizeof kinds);
    part->reader.kinds = part->kinds;
    part->reader.component = timemory_component_find(part->name);
    /* Asking also has its description filled in. */
    const char *reason = timemory_component_unavailable(part->reader.component);
    return reason ? reason : tim_cupti_read(&part->reader);
}

static const char *prepare_all(struct timemory_component *component)
{
    (void) component;
    tim_activity_set_clock();
    const char *reason = start_part(&times, false);
    reason = reason ? reason : start_part(&bytes, false);
    return reason ? reason : start_part(&calls, false);
}

static const char *prepare_one(struct timemory_component *component)
{
    return start_part(component->data, true);
}

static void hold(struct timemory_instance *self, bool is_wanted)
{
    bool *is_held = self->state;
    if (*is_held != is_wanted)
        timemory_gpu_hold(is_wanted ? 1 : -1);
    *is_held = is_wanted;
}

static void start(struct timemory_instance *self)
{
    hold(self, true);
}

static void stop(struct timemory_instance *self)
{
    hold(self, false);
}

static const struct timemory_value duration = { .quantity = TIMEMORY_QUANTITY_TIME };
static const struct timemory_value size = { .quantity = TIMEMORY_QUANTITY_MEMORY };

#define COMPONENT(name_, part, value)                                                          \
    {                                                                                          \
        .name = (name_), .flags = TIMEMORY_CHARGED_LATE, .values = &(value), .value_count = 1, \
        .unavailable = tim_cupti_unavailable,                                                  \
        .operations = { [TIMEMORY_START] = start, [TIMEMORY_STOP] = stop },                    \
        .state_size = sizeof(bool), .destroy = stop, .data = &(part)                           \
    }

const struct timemory_adapted tim_adapted_cupti_activity = {
    COMPONENT("cupti_activity", times, duration),
    prepare_all,
};

const struct timemory_adapted tim_adapted_cupti_bytes = {
    COMPONENT("cupti_bytes", bytes, size),
    prepare_one,
};

const struct timemory_adapted tim_adapted_cupti_api = {
    COMPONENT("cupti_api", calls, duration),
    prepare_one,
};
