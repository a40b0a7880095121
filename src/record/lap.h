/* Adding a finished lap to a node. */
#ifndef TIM_RECORD_LAP_H
#define TIM_RECORD_LAP_H

#include "record/thread.h"

/* With its head, a record of buckets fills 15 cache lines. With an even number, the busy buckets of
 * all nodes would compete for the same few cache sets. */
#define TIM_BUCKETS 117

/* Saves the sum, and tells readers that the cell is changing. */
TIM_INLINE uint64_t tim_lap_begin_update(struct tim_node_cell *cell)
{
    uint64_t sequence = cell->sequence;
    cell->cell.sum_before = cell->cell.sum;
    tim_cpu_store_fence();
    cell->sequence = sequence + 1;
    tim_cpu_store_fence();
    return sequence;
}

TIM_INLINE void tim_lap_end_update(struct tim_node_cell *cell, uint64_t sequence)
{
    tim_cpu_store_fence();
    cell->sequence = sequence + 2;
}

/* `readings` are those of `set` at the start and then at the stop. A component whose reading
 * failed misses the lap. */
void tim_lap_add(struct tim_thread *self, struct tim_node *node, const struct tim_set *set,
                 uint64_t ticks, const int64_t *readings);

#endif
