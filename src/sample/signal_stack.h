/* Samples are taken on a stack of our own, since a thread or a coroutine may have no room for a
 * signal. It also stands in for a small alternate stack of the program's, which sigaltstack goes on
 * showing. */
#ifndef TIM_SAMPLE_SIGNAL_STACK_H
#define TIM_SAMPLE_SIGNAL_STACK_H

#include "sample/sampled_thread.h"

void tim_signal_stack_add_hooks(void);
/* `context` is that of the running signal handler, or NULL. */
void tim_signal_stack_install(struct tim_sampled_thread *own, void *context);
void tim_signal_stack_remove(struct tim_sampled_thread *own);
/* False if the handler runs near the end of an alternate stack. */
bool tim_signal_stack_has_room(const void *context);

#endif
