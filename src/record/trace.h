/* The timeline: each thread's latest laps, in a ring of records inside the profile. */
#ifndef TIM_RECORD_TRACE_H
#define TIM_RECORD_TRACE_H

#include "record/thread.h"

#define TIM_EVENTS_RECORD_SIZE 8192
#define TIM_EVENTS_PER_RECORD \
    ((TIM_EVENTS_RECORD_SIZE - sizeof(struct tim_events_record)) / sizeof(struct tim_event))

/* For perfetto_trace: from now on all threads trace, and the end writes a file for Perfetto. */
void tim_trace_switch_on(void);
/* Starts or stops the thread's tracing, if it is measuring. */
void tim_trace_follow_settings(struct tim_thread *self);

TIM_INLINE bool tim_trace_is_full(const struct tim_events_record *record)
{
    return record->count == TIM_EVENTS_PER_RECORD;
}

TIM_INLINE void tim_trace_put(struct tim_events_record *record, struct tim_event event)
{
    record->events[record->count] = event;
    tim_cpu_store_fence();
    record->count++;
}

/* For a thread that traces. If the component reads the size of the process, the main thread's ring
 * takes all of its memory now, or its growth would count as the program's. */
void tim_trace_before_reading(struct tim_thread *self, const struct timemory_component *component);

/* These do nothing unless the thread traces. A lap comes here before its slot is closed, and its
 * node may be in another thread's tree. */
void tim_trace_lap(struct tim_thread *self, const struct tim_node *node, uint64_t start,
                   uint64_t end);

/* Into the ring of a proxy that serves nothing else, if there is a timeline. */
void tim_trace_device_lap(struct tim_thread *proxy, const struct tim_node *node, const char *track,
                          uint64_t start, uint64_t end);

struct tim_instance;
void tim_trace_values(struct tim_thread *self, const struct tim_node *node,
                      const struct tim_instance *instance, uint64_t now);

#endif
