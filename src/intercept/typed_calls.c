#include "intercept/typed_calls.h"

#include <errno.h>

#include "intercept/hook.h"
#include "record/frames.h"
#include "record/region.h"
#include "record/ticks.h"

#define LARGEST_STACK ((uintptr_t) 1 << 30)

TIM_THREAD_LOCAL struct tim_typed_guards tim_typed_guards;

/* A jump downwards, or from far away, comes from another stack, such as a signal handler's. */
static bool is_jumped_over(uint32_t stack, uintptr_t from, uintptr_t to)
{
    return (uint32_t) to - stack - 1 < TIM_MIN(to - from, LARGEST_STACK);
}

/* A C++ wrapper keeps its bundle to itself, so the row is known by its age and label. */
static void end_row(struct tim_thread *self, const struct tim_typed_call *call)
{
    for (struct tim_frame *frame = self->top;
         frame > self->frames && frame->key >> TIM_KEY_ID_SHIFT >= call->first_id; frame--) {
        if (tim_frame_kind(frame) == TIM_KIND_RECORD && frame->node &&
            tim_label_is(frame->node->label, call->label)) {
            tim_region_close(self, frame, tim_ticks());
            return;
        }
    }
}

static bool has_left_innermost(const struct tim_thread *self, uintptr_t from, uintptr_t to)
{
    return self->typed_depth &&
           is_jumped_over((uint32_t) self->typed_calls[self->typed_depth - 1].stack, from, to);
}

static TIM_NOINLINE void end_rows(uintptr_t from, uintptr_t to)
{
    int saved_errno = errno;
    struct tim_thread *self = tim_thread_enter();
    if (self) {
        while (has_left_innermost(self, from, to))
            end_row(self, &self->typed_calls[--self->typed_depth]);
        tim_thread_leave(self);
    }
    errno = saved_errno;
}

void tim_typed_calls_note_jump(uintptr_t from, uintptr_t to)
{
    struct tim_typed_guards *guards = &tim_typed_guards;
    if (guards->muter && is_jumped_over(guards->muter_stack, from, to))
        guards->muter = NULL;
    while (guards->replacements &&
           is_jumped_over(guards->running[guards->replacements - 1].stack, from, to))
        guards->replacements--;
    if (has_left_innermost(tim_local.self, from, to)) {
        tim_hooks_suppressed++;
        end_rows(from, to);
        tim_hooks_suppressed--;
    }
}
