#include "intercept/escape.h"

#include <setjmp.h>
#include <unwind.h>

#include "intercept/cpu.h"
#include "intercept/open_calls.h"
#include "intercept/typed_calls.h"
#include "record/source.h"

_Unwind_Reason_Code tim_call_personality(int version, _Unwind_Action actions, uint64_t kind,
                                         struct _Unwind_Exception *exception,
                                         struct _Unwind_Context *context);

/* Runs as an exception or a cancellation passes a wrapped call. It asks the unwinder nothing, since
 * we do not know which library that is in. */
__attribute__((used)) _Unwind_Reason_Code tim_call_personality(int version, _Unwind_Action actions,
                                                               uint64_t kind,
                                                               struct _Unwind_Exception *exception,
                                                               struct _Unwind_Context *context)
{
    (void) version, (void) kind, (void) exception, (void) context;
    if (actions & _UA_CLEANUP_PHASE)
        tim_calls_note_unwinding((uintptr_t) __builtin_frame_address(0));
    return _URC_CONTINUE_UNWIND;
}

static void jump(void *buffer, uintptr_t value, uintptr_t third, uintptr_t fourth, uintptr_t fifth,
                 struct tim_link *link)
{
    (void) third, (void) fourth, (void) fifth;
    tim_typed_calls_note_jump((uintptr_t) __builtin_frame_address(0), tim_cpu_jump_stack(buffer));
    tim_calls_note_jump((uintptr_t) __builtin_frame_address(0), tim_cpu_jump_stack(buffer));
    void (*original)(void *, int) = tim_link_original(link);
    original(buffer, (int) value);
}

static TIM_NOINLINE bool can_read_jump_buffers(void)
{
    sigjmp_buf buffer;
    sigsetjmp(buffer, 0);
    return (uintptr_t) __builtin_frame_address(0) - tim_cpu_jump_stack(buffer) < 4096;
}

#define JUMP_HOOK(name)                                                               \
    {                                                                                 \
        .symbol = (name), .kind = TIM_HOOK_INTEGERS, .priority = TIM_PRIORITY_ENGINE, \
        .function = (void (*)(void)) jump                                             \
    }

void tim_escape_add_hooks(void)
{
    static const struct tim_hook jumps[] = { JUMP_HOOK("longjmp"), JUMP_HOOK("_longjmp"),
                                             JUMP_HOOK("siglongjmp"), JUMP_HOOK("__longjmp_chk") };
    static const struct tim_hook vfork = { .symbol = "vfork",
                                           .kind = TIM_HOOK_VFORK,
                                           .priority = TIM_PRIORITY_ENGINE };
    for (size_t i = 0; i < TIM_COUNT_OF(jumps) && can_read_jump_buffers(); i++)
        tim_hooks_add(&jumps[i]);
    tim_hooks_add(&vfork);
}

/* To reach a C clean-up handler in the caller, cancellation jumps inside libc, before it asks our
 * personality. */
static void end_thread(void)
{
    tim_calls_note_jump(0, UINTPTR_MAX);
}

const struct tim_source tim_source_escape = { .end_thread = end_thread };
