/* Running under a place in the tree that was captured earlier. The thread is claimed. */
#ifndef TIM_RECORD_CONTEXT_H
#define TIM_RECORD_CONTEXT_H

#include <timemory/context.h>

#include "record/thread.h"

void tim_context_capture(struct tim_thread *self, struct timemory_context *context);
/* False if it has no place in this process's tree. */
bool tim_context_place(const struct timemory_context *context, struct tim_node **place);
void tim_context_enter(struct tim_thread *self, const struct timemory_context *context);
/* Returns false if the thread is in none. */
bool tim_context_leave(struct tim_thread *self);

/* A region that an earlier context left open has ended. A fiber that was resumed in that very lap
 * goes on under its parent. */
void tim_context_step_out(struct tim_thread *self, const struct tim_frame *ended);

/* The outermost context that was entered after this frame's region began, or NULL. That region's
 * place is the one that the context has put aside. */
struct tim_frame *tim_context_after(const struct tim_thread *self, struct tim_frame *frame);
/* Exchanges the thread's place with the one in a context's frame. */
void tim_context_swap(struct tim_thread *self, struct tim_frame *context);

#endif
