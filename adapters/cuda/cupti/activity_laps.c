#include "cuda/cupti/activity_laps.h"

#include <stdio.h>

#include "cuda/cupti/activity_record.h"
#include "cuda/cupti/causes.h"

#define BATCH 64

static struct {
    struct timemory_late_lap laps[BATCH];
    union timemory_number values[BATCH];
    char tracks[BATCH][40];
    size_t count;
    bool has_clock;
} batch;

void tim_activity_end_batch(void)
{
    if (batch.count)
        tim_recorder()->add_late_laps(batch.laps, batch.count);
    batch.count = 0;
    batch.has_clock = false;
}

static struct timemory_late_lap *add_lap(const struct tim_activity_part *part,
                                         const struct timemory_origin *origin, const char *label,
                                         uint64_t amount)
{
    if (batch.count == BATCH)
        tim_activity_end_batch();
    size_t at = batch.count++;
    batch.values[at].integer = (int64_t) amount;
    batch.laps[at] =
        (struct timemory_late_lap){ *origin, part->component, label, .values = &batch.values[at] };
    return &batch.laps[at];
}

/* NULL if the record is not to be measured. */
static struct timemory_late_lap *add_activity(const struct tim_activity_part *part,
                                              const struct tim_activity *activity, uint64_t amount)
{
    struct tim_call_site call;
    bool is_work = part->number != TIM_PART_CALLS;
    bool is_known = tim_causes_find(activity->correlation, is_work, &call) ||
                    (activity->runtime_correlation &&
                     tim_causes_find(activity->runtime_correlation, is_work, &call));
    if (!(call.parts >> part->number & 1))
        return NULL;
    struct timemory_late_lap *lap = add_lap(part, &call.origin, activity->label, amount);
    if (!is_known && (activity->correlation || is_work)) {
        lap->label = "(unknown launch)";
        lap->detail = activity->label;
    }
    return lap;
}

/* A lap of no length must not lower the mean and the minimum of a region, so it goes to the top. */
static struct timemory_late_lap *add_time(const struct tim_activity_part *part,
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
                         part->component->name);
    return NULL;
}

static void put_on_track(struct timemory_late_lap *lap, const struct tim_activity *activity)
{
    if (!batch.has_clock)
        tim_activity_set_clock();
    batch.has_clock = true;
    char *track = batch.tracks[lap - batch.laps];
    snprintf(track, sizeof *batch.tracks, "GPU %u, stream %u", activity->device, activity->stream);
    lap->track = track;
    lap->start = tim_activity_tick(activity->start);
    lap->end = tim_activity_tick(activity->end);
}

void tim_activity_read(const struct tim_activity_part *part, const CUpti_Activity *record)
{
    struct tim_activity activity = tim_activity_of(record);
    struct timemory_late_lap *lap = part->number == TIM_PART_BYTES
                                        ? add_activity(part, &activity, activity.bytes)
                                        : add_time(part, &activity);
    if (lap && part->number == TIM_PART_TIMES)
        put_on_track(lap, &activity);
}

void tim_activity_count_dropped(const struct tim_activity_part *part, size_t count)
{
    struct tim_call_site top;
    tim_causes_find(0, false, &top);
    if (!(top.parts >> part->number & 1))
        return;
    tim_recorder()->warn("CUPTI has dropped records, so the GPU's totals are too low; the row "
                         "'(dropped records)' counts them");
    while (count--)
        add_lap(part, &top.origin, "(dropped records)", 0);
}
