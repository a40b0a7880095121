/* Adding a finished lap to a node. */
#ifndef TIM_RECORD_LAP_H
#define TIM_RECORD_LAP_H

#include "record/thread.h"

/* With its head, a record of buckets fills a kilobyte. */
#define TIM_BUCKETS 125

/* An update is bracketed by these. Before the first, save each sum in `sum_before`. */
TIM_INLINE uint64_t tim_lap_begin_update(struct tim_node *node)
{
    uint64_t sequence = node->cells[0].sequence;
    tim_cpu_store_fence();
    node->cells[0].sequence = sequence + 1;
    tim_cpu_store_fence();
    return sequence;
}

TIM_INLINE void tim_lap_end_update(struct tim_node *node, uint64_t sequence)
{
    tim_cpu_store_fence();
    node->cells[0].sequence = sequence + 2;
}

/* `readings` are those of `set` at the start and then at the stop. The node's own set may have
 * fewer components. */
void tim_lap_add(struct tim_thread *self, struct tim_node *node, const struct tim_set *set,
                 uint64_t ticks, const int64_t *readings);

#endif
