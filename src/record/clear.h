/* Discarding finished laps. Only a tree's own thread may write its cells, so a clearing is first
 * just a number in the profile: readers ignore the cells of a tree that has not caught up with it,
 * and each thread zeroes its own before it records again. */
#ifndef TIM_RECORD_CLEAR_H
#define TIM_RECORD_CLEAR_H

#include "record/thread.h"

void tim_clear(const struct tim_selection *components);
/* How many clearings there have been. */
uint32_t tim_clear_count(void);
/* The thread is claimed. */
void tim_clear_catch_up(struct tim_thread *self);

#endif
