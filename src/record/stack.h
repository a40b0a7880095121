/* Each thread's stack of component sets, and the sets that the settings name. */
#ifndef TIM_RECORD_STACK_H
#define TIM_RECORD_STACK_H

#include "record/thread.h"

/* For a new thread, which may have been given the state of one that has ended. */
void tim_stack_reset(struct tim_thread *self);
/* To follow a change to the settings. */
void tim_stack_forget_set(struct tim_thread *self);
/* What the thread's new regions measure; NULL if that is nothing. */
struct tim_set *tim_stack_set(struct tim_thread *self);

/* NULL without memory. */
struct tim_lineup *tim_stack_top(struct tim_thread *self);
void tim_stack_push(struct tim_thread *self, const struct tim_selection *selection);
void tim_stack_pop(struct tim_thread *self);
/* Adds the selection to the top set, or removes it. */
void tim_stack_edit_top(struct tim_thread *self, const struct tim_selection *selection, bool add);
void tim_stack_set_default(struct tim_thread *self, const struct tim_selection *selection);

/* What traces measure, and what auto timers do. */
struct tim_lineup *tim_lineup_for_traces(void);
struct tim_lineup *tim_lineup_for_auto_timers(void);

#endif
