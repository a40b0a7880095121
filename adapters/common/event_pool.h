/* The unused events of each context. None is ever destroyed: they end with their context.
 * One thread at a time; the first two between the vendor's `enter` and `leave`. */
#ifndef TIM_COMMON_EVENT_POOL_H
#define TIM_COMMON_EVENT_POOL_H

#include "common/event_calls.h"

int tim_event_take(struct tim_gpu_context context, void **event);
/* A stream that has no work, so that an event on it marks the present. */
int tim_event_idle_stream(struct tim_gpu_context context, void **stream);
/* The event may be NULL, and the context may have ended. */
void tim_event_give(struct tim_gpu_context context, void *event);

#endif
