#include "record/clear.h"

#include "os/lock.h"
#include "record/lap.h"
#include "record/recorder.h"

static uint32_t clearings;
static uint32_t cleared_at[TIM_MAX_COMPONENTS];

void tim_clear(const struct tim_selection *components)
{
    tim_lock();
    for (int n = tim_selection_next(components, 0); n >= 0;
         n = tim_selection_next(components, n + 1)) {
        TIM_STORE(cleared_at[n], clearings + 1);
        tim_set_note_clearing(n, clearings + 1);
    }
    TIM_PUBLISH(clearings, clearings + 1);
    tim_recorder_advance_generation();
    tim_unlock();
}

uint32_t tim_clear_count(void)
{
    return TIM_ACQUIRE(clearings);
}

/* Returns whether that was all of its components. */
static bool clear_node(struct tim_node *node, uint32_t since)
{
    const struct tim_set *set = tim_set_by_id(node->set);
    bool all = true;
    for (uint32_t i = 0; i < set->member_count; i++) {
        const struct tim_set_member *member = &set->members[i];
        if (TIM_LOAD(cleared_at[member->component->enumerator]) <= since) {
            all &= member->cells == 0;
            continue;
        }
        for (uint32_t cell = 0; cell < member->cells; cell++)
            tim_lap_clear_cell(node, member->first_cell + cell);
    }
    return all;
}

void tim_clear_catch_up(struct tim_thread *self)
{
    uint32_t now = tim_clear_count();
    if (!self->tree || self->tree->clearings == now)
        return;
    uint32_t since = self->tree->clearings;
    for (size_t i = 0; i <= self->index_mask; i++)
        if (self->index[i].node)
            clear_node(self->index[i].node, since);

    /* A timeline's node gets no more laps once it has left the stack, so it can be forgotten. Such
     * nodes are in the order of their ids both here and there. */
    size_t kept = 0;
    const struct tim_frame *frame = self->frames + 1;
    for (size_t i = 0; i < self->single_lap_nodes.count; i++) {
        struct tim_node *node = self->single_lap_nodes.items[i];
        while (frame <= self->top && (!frame->node || frame->node->id < node->id))
            frame++;
        if (!clear_node(node, since) || (frame <= self->top && frame->node == node))
            self->single_lap_nodes.items[kept++] = node;
    }
    self->single_lap_nodes.count = kept;
    tim_cpu_store_fence();
    self->tree->clearings = now;
}
