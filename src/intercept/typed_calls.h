/* What a thread knows of its calls through typed wrappers, so that a jump can end them. Addresses
 * on the stack are only ever compared: an exception may leave a wrapper without a word. */
#ifndef TIM_INTERCEPT_TYPED_CALLS_H
#define TIM_INTERCEPT_TYPED_CALLS_H

#include "record/thread.h"

#define TIM_MOST_NESTED_REPLACEMENTS 6

struct tim_replacement {
    uint32_t slot;
    uint32_t stack; /* the low bits of its call's address */
};

/* These hold on threads that do not record, too. */
struct tim_typed_guards {
    /* The innermost slot that suppresses what is beneath it. tim_hooks_suppressed would also hide
     * this very call from the other sets on its symbol, and from the counting of allocations. */
    const void *muter;
    uint32_t muter_stack; /* of the outermost */
    uint32_t replacements;
    struct tim_replacement running[TIM_MOST_NESTED_REPLACEMENTS];
};

extern TIM_HIDDEN TIM_THREAD_LOCAL struct tim_typed_guards tim_typed_guards;

void tim_typed_calls_note_jump(uintptr_t from, uintptr_t to);

/* Before the call's bundle begins, on a thread that has recorded. Returns the call's depth. */
TIM_INLINE uint32_t tim_typed_calls_push(struct tim_thread *self, uintptr_t stack,
                                         const char *label)
{
    /* The same place again: its last user is gone. */
    if (TIM_UNLIKELY(self->typed_depth && self->typed_calls[self->typed_depth - 1].stack == stack))
        tim_typed_calls_note_jump(stack, stack + 1);
    uint32_t depth = self->typed_depth;
    if (TIM_LIKELY(depth < TIM_COUNT_OF(self->typed_calls))) {
        self->typed_calls[depth] =
            (struct tim_typed_call){ stack, self->next_key >> TIM_KEY_ID_SHIFT, label };
        TIM_SIGNAL_FENCE();
        self->typed_depth = depth + 1;
    }
    return depth;
}

/* A coroutine may have moved to another thread by now. */
TIM_INLINE void tim_typed_calls_pop(struct tim_thread *self, uintptr_t stack, uint32_t depth)
{
    if (TIM_LIKELY(depth < self->typed_depth && self->typed_calls[depth].stack == stack))
        self->typed_depth = depth;
}

#endif
