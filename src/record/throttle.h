/* Which of a thread's trace labels are too short to be worth recording. */
#ifndef TIM_RECORD_THROTTLE_H
#define TIM_RECORD_THROTTLE_H

#include "record/thread.h"

bool tim_throttle_is_on(const struct tim_thread *self, uint64_t name_hash);
void tim_throttle_count_lap(struct tim_thread *self, uint64_t name_hash, uint64_t ticks);
void tim_throttle_reset(struct tim_thread *self, uint64_t name_hash);
void tim_throttle_forget_all(struct tim_thread *self);

#endif
