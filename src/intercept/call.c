/* The inlined path of a wrapped call. Arguments and results of any type are still in their
 * registers, so nothing here may call libc, and the build keeps AVX out of this file. */
#include "intercept/fast_call.h"
#include "intercept/offsets.h"
#include "record/recorder.h"

_Static_assert(!TIM_CAN_INTERCEPT ||
                   (offsetof(struct tim_link, onward) == LINK_ONWARD &&
                    offsetof(struct tim_link, note) == LINK_NOTE &&
                    offsetof(struct tim_link, hook) == LINK_HOOK &&
                    offsetof(struct tim_hook, function) == HOOK_FUNCTION &&
                    offsetof(struct tim_hook, wants) == HOOK_WANTS &&
                    offsetof(struct tim_call, saved_register) == CALL_SAVED_REGISTER &&
                    offsetof(struct tim_call, tail_caller) == CALL_TAIL_CALLER),
               "the entries know these offsets");

/* Without optimization, the compiler may make calls of its own. */
#ifdef __OPTIMIZE__
#define HAS_INLINED_PATH true
#else
#define HAS_INLINED_PATH false
#endif

/* Only a region's function can have wide vectors or a long double in its registers.
 * Not inlined: in a function that aligns the stack, Clang saves xmm6 to xmm15 unaligned. */
static TIM_ENTRY_ABI TIM_NOINLINE void run_in_full(void (*work)(void *),
                                                   struct tim_passage *passage)
{
    if (passage->link->hook->kind != TIM_HOOK_REGION)
        work(passage);
    else
        tim_cpu_call_preserving(work, passage);
}

static TIM_ENTRY_ABI TIM_ALIGNS_STACK TIM_NOINLINE struct tim_call *
enter_in_full(struct tim_registers *registers, void **stack, uintptr_t saved_register,
              struct tim_link *link)
{
    if (tim_local.self->state == TIM_STATE_BUSY)
        return NULL;
    struct tim_passage passage = { link, registers, stack, saved_register, NULL };
    run_in_full(tim_calls_enter, &passage);
    return passage.call;
}

static TIM_ENTRY_ABI TIM_ALIGNS_STACK TIM_NOINLINE void
leave_in_full(struct tim_registers *registers, struct tim_call *call)
{
    run_in_full(tim_calls_leave,
                &(struct tim_passage){ .link = call->link, .registers = registers, .call = call });
}

__attribute__((used)) TIM_ENTRY_ABI struct tim_call *tim_call_enter(struct tim_registers *registers,
                                                                    void **stack,
                                                                    uintptr_t saved_register,
                                                                    struct tim_link *link)
{
    stack[-1] = tim_link_original(link);
    if (tim_fast_call_is_ours())
        return NULL;
    if (TIM_UNLIKELY(link->hook->kind != TIM_HOOK_REGION))
        return enter_in_full(registers, stack, saved_register, link);
    if (TIM_UNLIKELY(TIM_LOAD(tim_paused) | TIM_LOAD(link->is_off)))
        return NULL;
    struct tim_thread *self = tim_local.self;
    uint32_t state;
    if (TIM_UNLIKELY(!HAS_INLINED_PATH || !(state = tim_thread_try_claim(self))))
        return enter_in_full(registers, stack, saved_register, link);

    struct tim_call *caller = tim_calls_tail_caller(stack, saved_register);
    const struct tim_call *outer = self->open_calls;
    bool nests = TIM_UNLIKELY(caller) ? caller == outer && caller->tail_calls < TIM_MOST_TAIL_CALLS
                                      : !outer || TIM_LOAD(outer->stack) > (uintptr_t) stack;
    if (TIM_UNLIKELY(!nests || !tim_fast_call_open(self, link, true))) {
        tim_thread_release(self, state);
        return enter_in_full(registers, stack, saved_register, link);
    }
    struct tim_call *call = tim_calls_push(self, link, stack, saved_register, caller);
    tim_thread_release(self, state);
    return call;
}

__attribute__((used)) TIM_ENTRY_ABI void tim_call_leave(struct tim_registers *registers,
                                                        struct tim_call *call)
{
    uint64_t now = tim_cpu_counter();
    struct tim_thread *self = tim_local.self;
    uint32_t state = HAS_INLINED_PATH ? tim_thread_try_claim(self) : 0;
    if (TIM_LIKELY(state)) {
        while (TIM_LIKELY(call == self->open_calls && tim_fast_call_close(self, call, now))) {
            if (TIM_LIKELY(!(call = call->tail_caller))) {
                tim_thread_release(self, state);
                return;
            }
        }
        tim_thread_release(self, state);
    }
    call->ended_at = now;
    leave_in_full(registers, call);
}
