/* A thread's wrapped calls that have not returned, in full: any hook, any components, and calls
 * that are left by exceptions, jumps or coroutines. */
#ifndef TIM_INTERCEPT_OPEN_CALLS_H
#define TIM_INTERCEPT_OPEN_CALLS_H

#include "intercept/cpu.h"
#include "record/thread.h"

/* Past this, a tail call ends the one before it, so that a loop of them takes no memory. */
#define TIM_MOST_TAIL_CALLS 32

/* A call on its way in or out. */
struct tim_passage {
    struct tim_link *link;
    const struct tim_registers *registers;
    void **stack;
    uintptr_t saved_register;
    struct tim_call *call;
};

/* These take a struct tim_passage. The first sets its call if the end is to be caught. */
void tim_calls_enter(void *argument);
void tim_calls_leave(void *argument);

/* The frame of the nearest call above this stack address is being unwound. */
void tim_calls_note_unwinding(uintptr_t stack);
void tim_calls_note_jump(uintptr_t from, uintptr_t to);
/* A function with this stack pointer has caught an exception. */
void tim_calls_note_catch(uintptr_t stack);

/* Runs `work` with errno saved, hooks suppressed and the thread claimed; it gets NULL if that
 * cannot be. The functions after this one are for such work. */
void tim_calls_run_unseen(void (*work)(struct tim_thread *, void *), void *argument);
/* Makes sure that there is a free call. False without memory. */
bool tim_calls_reserve(struct tim_thread *self);
/* Starts measuring a call that has been pushed, or else takes it off again and returns false. */
bool tim_calls_begin(struct tim_thread *self, struct tim_call *call, const uintptr_t *arguments);
/* For a hook's `before`. `set` may be NULL. */
bool tim_calls_open_region(struct tim_thread *self, struct tim_call *call, struct tim_set *set);
/* Ends a call that nothing points to any more, and those that jumped to it. */
void tim_calls_end(struct tim_thread *self, struct tim_call *call, const uintptr_t *result,
                   uint64_t now);
/* Ends the measurement of a call that may yet return. */
void tim_calls_abandon(struct tim_thread *self, struct tim_call *call);

/* The wrapped call that has jumped to this one, or NULL. */
TIM_INLINE struct tim_call *tim_calls_tail_caller(void *const *stack, uintptr_t saved_register)
{
    return *stack == (void *) tim_entry_return ? (struct tim_call *) saved_register : NULL;
}

/* Makes the thread's first free call its innermost. */
TIM_INLINE struct tim_call *tim_calls_push(struct tim_thread *self, struct tim_link *link,
                                           void **stack, uintptr_t saved_register,
                                           struct tim_call *tail_caller)
{
    struct tim_call *call = self->free_calls;
    self->free_calls = call->outer;
    call->return_address = tail_caller ? tail_caller->return_address : *stack;
    call->saved_register = tail_caller ? tail_caller->saved_register : saved_register;
    call->link = link;
    call->stack = (uintptr_t) stack;
    call->outer = self->open_calls;
    call->tail_caller = tail_caller;
    call->tail_calls = tail_caller ? tail_caller->tail_calls + 1 : 0;
    self->open_calls = call;
    return call;
}

TIM_INLINE void tim_calls_free(struct tim_thread *self, struct tim_call *call)
{
    call->outer = self->free_calls;
    self->free_calls = call;
}

#endif
