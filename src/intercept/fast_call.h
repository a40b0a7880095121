/* The inlined path of a call that is a region. The thread is claimed, and each function that fails
 * has changed nothing. */
#ifndef TIM_INTERCEPT_FAST_CALL_H
#define TIM_INTERCEPT_FAST_CALL_H

#include "intercept/open_calls.h"
#include "os/lock.h"
#include "record/fast.h"

/* Whether the thread is in the middle of something of ours. */
TIM_INLINE bool tim_fast_call_is_ours(void)
{
    return TIM_UNLIKELY(tim_hooks_suppressed | tim_lock_depth);
}

/* Opens the region of the thread's first free call, which is then to be pushed. The link's note is
 * its label, or NULL. Without `searches`, only the guessed node is tried. */
TIM_INLINE bool tim_fast_call_open(struct tim_thread *self, const struct tim_link *link,
                                   bool searches)
{
    const struct tim_label *label = TIM_ACQUIRE(link->note);
    struct tim_call *call = self->free_calls;
    uint64_t key = self->next_key;
    if (TIM_UNLIKELY(!call || key == self->key_limit))
        return false;
    struct tim_node *node = tim_fast_guess(self, self->fast_set);
    if (TIM_LIKELY(node && node->label == label)) {
        if (TIM_UNLIKELY(!tim_fast_open(self, node, TIM_KIND_RECORD, false)))
            return false;
    } else if (!searches || !label || !(node = tim_fast_find_label(self, label)) ||
               !tim_fast_open(self, node, TIM_KIND_RECORD, true)) {
        return false;
    }
    call->record_key = key | TIM_KIND_RECORD;
    self->next_key = key + (1U << TIM_KEY_ID_SHIFT);
    return true;
}

/* For the innermost call. */
TIM_INLINE bool tim_fast_call_close(struct tim_thread *self, struct tim_call *call, uint64_t now)
{
    if (TIM_UNLIKELY(self->top->key != call->record_key || !tim_fast_close(self, now)))
        return false;
    self->open_calls = call->outer;
    tim_calls_free(self, call);
    return true;
}

#endif
