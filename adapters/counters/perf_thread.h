/* One thread's open events. Only that thread calls these. */
#ifndef TIM_COUNTERS_PERF_THREAD_H
#define TIM_COUNTERS_PERF_THREAD_H

#include "counters/holders.h"
#include "counters/perf_count.h"
#include "counters/perf_plan.h"

struct tim_perf_thread {
    struct tim_holder holder;
    const struct tim_descriptor *leaders[TIM_MOST_EVENTS]; /* by group */
    struct perf_event_mmap_page *pages[TIM_MOST_EVENTS];   /* by event; may be NULL */
    struct tim_perf_count latest[TIM_MOST_EVENTS];
};

/* Renews `latest`. Opens the events if they are not open, or no longer are; that begins a new
 * series. Returns 0, or after a warning a negative errno value. */
int tim_perf_thread_read(struct tim_perf_thread *self, const struct tim_perf_plan *plan);
void tim_perf_thread_close(struct tim_perf_thread *self);

#endif
