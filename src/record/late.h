/* Laps whose values a device delivers afterwards. See timemory/unstable.h. */
#ifndef TIM_RECORD_LATE_H
#define TIM_RECORD_LATE_H

#include <timemory/unstable.h>

#include "record/thread.h"

bool tim_late_capture(struct timemory_origin *origin, const struct timemory_component *component);
bool tim_late_capture_row(struct timemory_origin *origin, const struct timemory_instance *instance);
void tim_late_add(const struct timemory_late_lap *laps, size_t count);

void tim_late_add_settler(struct timemory_settler *settler);
/* Asks the adapters for the laps that they hold. Not under tim_lock. */
void tim_late_settle(enum timemory_occasion occasion);
/* Before the thread's own tree catches up with a clearing, which makes these nodes count again. */
void tim_late_catch_up(struct tim_thread *owner);

#endif
