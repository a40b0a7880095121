/* cuda_event and hip_event, over event_calls.h. A lap records events and goes on; it reaches its
 * row when a later lap, a reader or the exit finds that the device has passed them. */
#ifndef TIM_COMMON_EVENTS_H
#define TIM_COMMON_EVENTS_H

#include "common/event_queue.h"

struct tim_event_mark;

struct tim_event_state {
    struct tim_interval whole;
    struct tim_event_mark *open_marks;
    bool has_marks; /* then they are the lap, and `whole` is not */
    int error;
    struct tim_event_lap *lap;
    struct tim_event_account account;
};

extern const struct timemory_value tim_event_value;

/* From the component's `prepare`. */
void tim_events_prepare(void);

void tim_events_start(struct timemory_instance *self);
void tim_events_stop(struct timemory_instance *self);
void tim_events_mark_begin(struct timemory_instance *self);
void tim_events_mark_end(struct timemory_instance *self);
void tim_events_get(struct timemory_instance *self);
void tim_events_destroy(struct timemory_instance *self);
void tim_events_finalize(const struct timemory_component *component);

/* clang-format off */
#define TIM_MEASURES_EVENTS \
    .flags = TIMEMORY_TOTAL_AT_GET, .values = &tim_event_value, .value_count = 1, \
    .start_priority = 128, .stop_priority = -128, \
    .operations = { [TIMEMORY_START] = tim_events_start, [TIMEMORY_STOP] = tim_events_stop, \
                    [TIMEMORY_MARK_BEGIN] = tim_events_mark_begin, \
                    [TIMEMORY_MARK_END] = tim_events_mark_end, [TIMEMORY_GET] = tim_events_get }, \
    .state_size = sizeof(struct tim_event_state), .destroy = tim_events_destroy, \
    .global_finalize = tim_events_finalize
/* clang-format on */

#endif
