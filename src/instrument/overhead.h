/* Keeps the cost of measuring functions inside TIMEMORY_BUDGET. See docs/budget.md. */
#ifndef TIM_INSTRUMENT_OVERHEAD_H
#define TIM_INSTRUMENT_OVERHEAD_H

#include "intercept/call_cost.h"

/* The `note_cost` of a function's hook. It may switch the function off. */
void tim_overhead_note_cost(struct tim_thread *self, struct tim_link *link,
                            const struct tim_call_cost *cost);

#endif
