/* One pass through a marker.
 *
 * The recorder nests regions in the order of their beginnings, which is wrong once a generator or a
 * coroutine is suspended inside one. So such a lap *floats*: it runs apart from the thread's path,
 * and the thread enters it, as a context, only while its generator runs. */
#ifndef TIM_PYTHON_LAPS_H
#define TIM_PYTHON_LAPS_H

#include "threads.h"

/* A marker's open laps, newest first. It owns them. */
struct tim_laps {
    struct tim_lap *newest;
    size_t plain_count; /* of those that do not float */
};

/* `label` is bytes. Returns 0, or -1 with an exception. */
int tim_lap_begin(struct tim_laps *laps, struct timemory_bundle_type *type, PyObject *label,
                  bool prints);
/* Ends the one that the calling code began, if there is any. */
void tim_lap_end(struct tim_laps *laps);

extern size_t tim_floating_laps;

void tim_laps_settle_slowly(struct tim_thread *thread, bool is_yielding);

/* Moves the thread under the lap of the innermost running generator that has one. With
 * `is_yielding`, the innermost generator is taken to have stopped. */
static inline void tim_laps_settle(struct tim_thread *thread, bool is_yielding)
{
    if (tim_floating_laps || thread->entered_count)
        tim_laps_settle_slowly(thread, is_yielding);
}

void tim_laps_leave_all(struct tim_thread *thread);
void tim_laps_end_deferred(struct tim_thread *thread);

#endif
