/* Where a worker's outermost regions hang. */
#ifndef TIM_RECORD_PARENT_H
#define TIM_RECORD_PARENT_H

#include "record/thread.h"

struct tim_phase {
    _Alignas(TIM_CACHE_LINE) uint64_t number;
};

extern TIM_HIDDEN struct tim_phase tim_phase;

void tim_parent_reset(struct tim_thread *self, struct tim_thread *main_thread);

/* Whether `child` can be entered from a watched cursor with no more ado. */
TIM_INLINE bool tim_parent_is_settled(const struct tim_thread *self, const struct tim_node *child)
{
    return (TIM_LOAD(child->shared) && TIM_LOAD(tim_phase.number) == self->seen_phase) ||
           TIM_LOAD(*self->main_cursor) == self->seen_cursor;
}

/* tim_node_child for a watched cursor. On a worker it first moves the cursor to the right anchor.
 */
struct tim_node *tim_parent_child(struct tim_thread *self, const struct tim_name *name,
                                  struct tim_set *set);
/* The thread has come to a region that TIMEMORY_MAX_DEPTH leaves out. */
void tim_parent_note_too_deep(struct tim_thread *self, const struct tim_name *name,
                              const struct tim_set *set);
/* The node that a region begun now would go under; NULL at the top. */
struct tim_node *tim_parent_current_place(struct tim_thread *self);
/* The same for another thread, which may be moving. */
struct tim_node *tim_parent_place_of(const struct tim_thread *other);
/* A cursor for this thread that stands for a node of any tree. NULL without memory. */
struct tim_node *tim_parent_exact_anchor(struct tim_thread *self, struct tim_node *place);
/* A context has moved the cursor from here. */
void tim_parent_note_jump(struct tim_thread *self, struct tim_node *from);
/* The cursor has just moved off this watched node: into `entered`, or with NULL, up. */
void tim_parent_note_move(struct tim_thread *self, struct tim_node *from,
                          const struct tim_node *entered);

#endif
