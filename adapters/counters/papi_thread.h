/* Each thread's running event sets, and giving way to a program that uses PAPI itself. */
#ifndef TIM_COUNTERS_PAPI_THREAD_H
#define TIM_COUNTERS_PAPI_THREAD_H

#include <stdint.h>

#include <timemory/component.h>

#include "counters/event_list.h"

/* The place of the count of overflows, after those of the plan's events. */
#define TIM_PAPI_OVERFLOWS TIM_MOST_EVENTS

struct tim_papi_reading {
    uint64_t series;
    int64_t counts[TIM_PAPI_OVERFLOWS + 1];
};

/* Around additions to the plan: starts PAPI if need be, and holds the lock. The first returns NULL
 * or a problem, and the second follows in either case. */
const char *tim_papi_enter(void);
void tim_papi_leave(void);

void tim_papi_begin_thread(const struct timemory_component *component);
void tim_papi_end_thread(const struct timemory_component *component);
/* Returns 0 or a negative errno value: -ESRCH if the thread has not begun in this process. */
int tim_papi_read(struct tim_papi_reading *reading);

#endif
