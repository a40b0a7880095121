/* Beginning and ending regions of every kind, with any components. The thread is claimed. */
#ifndef TIM_RECORD_REGION_H
#define TIM_RECORD_REGION_H

#include "record/thread.h"

/* With a NULL set the region measures nothing, and is only there to be ended. Returns its frame, or
 * NULL if it was not opened. A record's id is in the frame's key. */
struct tim_frame *tim_region_open(struct tim_thread *self, enum tim_kind kind,
                                  const struct tim_name *name, struct tim_set *set);

/* The same, but nothing is started: the caller attaches a meter of its own. */
struct tim_frame *tim_region_push(struct tim_thread *self, enum tim_kind kind,
                                  const struct tim_name *name, struct tim_set *set);

/* `now` is when it ended. Returns the lap in ticks, or -1 if it measured nothing. */
int64_t tim_region_close(struct tim_thread *self, struct tim_frame *frame, uint64_t now);
void tim_region_close_all(struct tim_thread *self);
/* For a thread that is ending in the middle of a marker. Records the laps of its open regions, but
 * leaves its stack of them alone. */
void tim_region_salvage(struct tim_thread *self);

#endif
