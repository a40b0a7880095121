/* Charging rows in the name of another thread, which cannot do so while it is blocked. */
#ifndef TIM_RECORD_PROXY_H
#define TIM_RECORD_PROXY_H

#include "record/thread.h"

/* A claimed stand-in, for making nodes and adding laps. Its nodes are its own, but readers count
 * them to the tree of `other`, which must have one. NULL without memory. It is kept in `place`,
 * which only one thread may use at a time. */
struct tim_thread *tim_proxy_in(struct tim_thread **place, const struct tim_thread *other);

#endif
