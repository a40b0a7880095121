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
    tim_cpu_store_fence(); /* or the next lap's `sum_before` could be seen with the odd number */
}

TIM_INLINE void tim_slot_open(struct tim_slot *slot, const struct tim_node *node, uint64_t now)
{
    slot->tick = now;
    tim_cpu_store_fence();
    slot->node = node->id;
}

TIM_INLINE void tim_slot_close(struct tim_slot *slot, uint64_t now)
{
    tim_cpu_store_fence();
    slot->node = 0;
    slot->tick = now;
}

struct tim_instance;

void tim_lap_add_ticks(struct tim_thread *self, struct tim_node *node, uint64_t ticks);
/* The instance's lap, into the cells from `cell` on. The caller has TIM_QUIET_FLOATS. */
void tim_lap_add_values(struct tim_thread *self, struct tim_node *node, uint32_t cell,
                        const struct tim_instance *instance);
/* For a node whose set is one component. `numbers` are as in struct timemory_late_lap. */
void tim_lap_add_numbers(struct tim_thread *self, struct tim_node *node,
                         const union timemory_number *numbers);
void tim_lap_clear_cell(struct tim_node *node, uint32_t cell);

#endif
