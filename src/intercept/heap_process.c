/* The row of memory_allocations for the whole process. It is in the tree of whichever thread came
 * first, but any thread writes its cells. */
#include "intercept/heap.h"

#include "components/switches.h"
#include "record/lap.h"
#include "record/node.h"
#include "record/recorder.h"
#include "settings/settings.h"

#define LABEL "(process)"

static struct {
    struct tim_mutex lock;
    bool is_being_written; /* so that no thread waits only to write the same again */
    struct tim_node *node;
    int64_t inherited;
} process;

void tim_heap_process_begin(int64_t level)
{
    process.is_being_written = false;
    process.node = NULL;
    process.inherited = level;
}

static TIM_COLD struct tim_node *create_row(struct tim_thread *self)
{
    if (TIM_LOAD(tim_paused) || !tim_component_is_on(&tim_component_memory_allocations) ||
        (!self->measuring && !tim_node_begin_measuring(self)))
        return NULL;
    struct tim_set_key key = { .scope = TIMEMORY_SCOPE_FLAT,
                               .max_depth = (uint32_t) tim_setting_integer(TIM_SETTING_MAX_DEPTH) };
    tim_selection_add(&key.selection, tim_component_memory_allocations.enumerator);
    struct tim_set *set = tim_set_of(&key);
    struct tim_name name = tim_name_of(LABEL);
    return set ? tim_node_child(self, self->root, &name, set) : NULL;
}

static void write_only_lap(struct tim_node_cell *cell, int64_t bytes)
{
    cell->cell.sum.whole = (uint64_t) bytes;
    cell->cell.last = (double) bytes;
    tim_cell_begin(&cell->cell, (double) bytes);
    tim_lap_end_update(cell, 0);
}

void tim_heap_process_publish(struct tim_thread *self, int64_t level, int64_t highest, bool is_last)
{
    struct tim_node *node = TIM_ACQUIRE(process.node);
    struct tim_node *fresh = node ? NULL : create_row(self);
    if (fresh && TIM_REPLACE(process.node, &node, fresh))
        node = fresh;
    if (!node || (!is_last && TIM_LOAD(process.is_being_written)))
        return;
    tim_mutex_lock(&process.lock);
    TIM_STORE(process.is_being_written, true);
    struct tim_node_cell *cells = node->cells + 1;
    int64_t earlier = (int64_t) cells[TIM_HEAP_PEAK].cell.sum.whole;
    write_only_lap(&cells[TIM_HEAP_PEAK], TIM_MAX(earlier, highest));
    write_only_lap(&cells[TIM_HEAP_LEFT], TIM_MAX(level, 0));
    write_only_lap(&cells[TIM_HEAP_CHANGE], level - process.inherited);
    TIM_STORE(process.is_being_written, false);
    tim_mutex_unlock(&process.lock);
}
