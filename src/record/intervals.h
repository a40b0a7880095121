/* TIMEMORY_INTERVAL: the helper thread notes what every cell has at each edge between intervals.
 * It only reads the cells, so the markers know nothing of it. */
#ifndef TIM_RECORD_INTERVALS_H
#define TIM_RECORD_INTERVALS_H

#include "os/compiler.h"

/* Whether they need the helper thread. The first time, also says so in the profile, and fixes their
 * length for this process. Not under tim_lock. */
bool tim_intervals_start(void);
/* For the helper thread: takes an edge if one is due. Returns the nanoseconds until the next. */
int64_t tim_intervals_advance(void);

#endif
