/* Taking the thread's registers, and changing its stack. musl has no getcontext or makecontext. */
#ifndef TIM_SAMPLE_CONTEXTS_H
#define TIM_SAMPLE_CONTEXTS_H

#include "os/libc.h"
#include "sample/cpu.h"

#if TIM_HAS_GLIBC || !TIM_CAN_UNWIND

#define tim_context_capture(context) getcontext(context)

/* For one thread at a time. Not swapcontext, which sanitizers complain about. */
static inline void tim_call_on_stack(void (*function)(void), char *stack, size_t size)
{
    static ucontext_t caller, callee;
    static bool has_switched;

    getcontext(&callee);
    callee.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = size };
    callee.uc_link = &caller;
    makecontext(&callee, function, 0);
    has_switched = false;
    getcontext(&caller);
    if (!TIM_EXCHANGE(has_switched, true))
        setcontext(&callee);
}

#else

#define tim_context_capture(context) tim_cpu_capture(context)

/* Called through a pointer, so that no value is in a register that the function may change. */
static inline void tim_call_on_stack(void (*function)(void), char *stack, size_t size)
{
    void (*volatile call)(void (*)(void), uintptr_t) = tim_cpu_call_on_stack;
    call(function, (uintptr_t) (stack + size) / 16 * 16);
}

#endif

#endif
