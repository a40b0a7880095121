/* What the components that use PAPI share: laps of values that are sums of the plan's events. */
#ifndef TIM_COUNTERS_PAPI_LAPS_H
#define TIM_COUNTERS_PAPI_LAPS_H

#include <timemory/unstable.h>

#include "counters/papi_thread.h"

/* A component's `data`. All zero is empty. */
struct tim_papi_values {
    uint32_t count;
    struct timemory_value described[TIM_MOST_EVENTS + 2]; /* `reading` is the place of a count */
    /* For a roofline: its last two values are the counts times these, added up, and the time. */
    bool is_roofline;
    int64_t weights[TIM_MOST_EVENTS];
};

struct tim_papi_lap {
    uint64_t series;
    int64_t start[TIM_MOST_EVENTS + 2];
};

/* Between tim_papi_enter and _leave. Adds a value unless the event has one. Returns NULL and the
 * event's place, or a problem. */
const char *tim_papi_values_add(struct tim_papi_values *values, const char *name, unsigned *place);

void tim_papi_start(struct timemory_instance *self);
void tim_papi_stop(struct timemory_instance *self);
void tim_papi_record(struct timemory_instance *self);

/* clang-format off */
#define TIM_PAPI_COMPONENT(its_name, its_values, its_check) { \
    .name = (its_name), .data = (its_values), .unavailable = (its_check), \
    .flags = TIMEMORY_CHOSEN_VALUES, .values = (its_values)->described, .value_count = 1, \
    .operations = { [TIMEMORY_START] = tim_papi_start, [TIMEMORY_STOP] = tim_papi_stop, \
                    [TIMEMORY_RECORD] = tim_papi_record }, \
    .state_size = sizeof(struct tim_papi_lap), \
    .thread_init = tim_papi_begin_thread, .thread_finalize = tim_papi_end_thread }
/* clang-format on */

#endif
