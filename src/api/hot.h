/* What the exported markers with an inlined path share; each kind has a file hot_*.c. All else
 * leaves by a tail call, so that the usual case saves no registers. A copy of the library that does
 * not record never has a ready thread. */
#ifndef TIM_API_HOT_H
#define TIM_API_HOT_H

#include "api/core.h"
#include "record/fast.h"
#include "record/recorder.h"

/* A paused marker has no time for a taken branch, where one that reads the clock hides it. */
#define TIM_FIRST_IN_LINE(condition) __builtin_expect_with_probability(!!(condition), 1, 0.6)

/* Closes the general way, and leaves the thread. */
void tim_hot_close_innermost(struct tim_thread *self, uint64_t now);
/* For when the first guess was wrong. NULL if there is no such node yet. */
struct tim_node *tim_hot_find(struct tim_thread *self, const char *name, uint32_t set);

TIM_INLINE void tim_hot_close_and_release(struct tim_thread *self, uint32_t state, uint64_t now)
{
    if (TIM_LIKELY(tim_fast_close(self, now)))
        tim_thread_release(self, state);
    else
        tim_hot_close_innermost(self, now);
}

TIM_INLINE struct tim_node *tim_hot_guess(const struct tim_thread *self, const char *name,
                                          uint32_t set)
{
    struct tim_node *node = tim_fast_guess(self, set);
    return TIM_LIKELY(node && tim_label_is(node->label, name)) ? node : NULL;
}

/* `node` may be NULL. */
TIM_INLINE bool tim_hot_open_record(struct tim_thread *self, struct tim_node *node, bool learn,
                                    uint64_t *id)
{
    uint64_t key = self->next_key;
    if (TIM_UNLIKELY(!node || key == self->key_limit ||
                     !tim_fast_open(self, node, TIM_KIND_RECORD, learn)))
        return false;
    self->next_key = key + (1U << TIM_KEY_ID_SHIFT);
    *id = key >> TIM_KEY_ID_SHIFT;
    return true;
}

TIM_INLINE bool tim_hot_is_innermost_record(const struct tim_thread *self, uint64_t id)
{
    return TIM_LIKELY(tim_fast_can_close(self, TIM_KIND_RECORD) &&
                      self->top->key >> TIM_KEY_ID_SHIFT == id);
}

#endif
