/* Charging rows in the name of another thread, which cannot do so while it is blocked. */
#ifndef TIM_RECORD_PROXY_H
#define TIM_RECORD_PROXY_H

#include "record/thread.h"

/* A claimed stand-in, for tim_charge_row_under alone. Its nodes are its own, but readers count them
 * to the tree of `other`, which must have one. NULL without memory. Only one thread may call this.
 */
struct tim_thread *tim_proxy_of(struct tim_thread *other);

#endif
