#include "record/context.h"

#include "os/fork.h"
#include "record/frames.h"
#include "record/node.h"
#include "record/parent.h"
#include "record/region.h"

/* The first word is a node. The second has the fork epoch, this bit for an overflowed place, and
 * the number of the lap. */
#define OVERFLOWED (UINT64_C(1) << 32)
#define LAP_SHIFT 33

/* Whether the region is a level of the thread's present path. */
static bool is_on_path(const struct tim_frame *frame)
{
    return tim_frame_kind(frame) != TIM_KIND_NONE &&
           (!(frame->key & TIM_KEY_GENERAL) || frame->moved_cursor);
}

static uint32_t number_of(struct tim_thread *self, struct tim_frame *frame)
{
    tim_frame_make_general(frame);
    while (!frame->lap)
        frame->lap = ++self->numbered_laps % (1U << TIM_LAP_BITS);
    return frame->lap;
}

/* A lap outside all contexts is never left open by one, and so needs no number. */
static uint32_t innermost_lap(struct tim_thread *self)
{
    if (!self->contexts || !self->cursor->label)
        return self->resumed_lap;
    for (struct tim_frame *frame = self->top; frame > self->frames; frame--)
        if (is_on_path(frame))
            return number_of(self, frame);
    return 0;
}

void tim_context_capture(struct tim_thread *self, struct timemory_context *context)
{
    if (self->inherited)
        tim_node_begin_measuring(self);
    context->opaque[0] = (uintptr_t) tim_parent_current_place(self);
    context->opaque[1] = self->epoch | (self->overflow_levels ? OVERFLOWED : 0) |
                         (uint64_t) innermost_lap(self) << LAP_SHIFT;
}

bool tim_context_place(const struct timemory_context *context, struct tim_node **place)
{
    *place = (struct tim_node *) (uintptr_t) context->opaque[0];
    return !*place || context->opaque[1] % (UINT64_C(1) << LAP_SHIFT) == tim_fork_epoch();
}

void tim_context_swap(struct tim_thread *self, struct tim_frame *context)
{
    struct tim_node *from = self->cursor;
    size_t overflow_levels = self->overflow_levels;
    uint32_t lap = self->resumed_lap;
    if (!context->outer_cursor)
        return;
    self->resumed_lap = context->outer_lap;
    context->outer_lap = lap;
    if (context->outer_is_inherited && !self->tree) {
        from = self->inherited ? self->inherited : self->root;
        TIM_PUBLISH(self->inherited,
                    context->outer_cursor == self->root ? NULL : context->outer_cursor);
    } else {
        TIM_PUBLISH(self->cursor, context->outer_is_inherited
                                      ? tim_node_copy_path(self, context->outer_cursor)
                                      : context->outer_cursor);
        self->guess = &self->cursor->first_guess;
        context->outer_is_inherited = false;
        tim_parent_note_jump(self, from);
    }
    self->overflow_levels = context->outer_overflow_levels;
    context->outer_cursor = from;
    context->outer_overflow_levels = overflow_levels;
    tim_thread_update_fast_set(self);
}

void tim_context_enter(struct tim_thread *self, const struct timemory_context *context)
{
    struct tim_name nameless = { "", 0, 0 };
    struct tim_frame *frame =
        self->lost_contexts ? NULL : tim_region_push(self, TIM_KIND_CONTEXT, &nameless, NULL);
    if (!frame) {
        self->lost_contexts++;
        return;
    }
    self->contexts++;
    frame->outer_cursor = NULL;
    struct tim_node *place = (struct tim_node *) (uintptr_t) context->opaque[0];
    if (place && (uint32_t) context->opaque[1] != self->epoch)
        return;
    if (self->inherited && !tim_node_begin_measuring(self))
        return;
    struct tim_node *anchor = tim_parent_exact_anchor(self, place);
    frame->outer_cursor = anchor ? anchor : self->cursor;
    frame->outer_overflow_levels = !anchor || context->opaque[1] & OVERFLOWED;
    frame->outer_lap = (uint32_t) (context->opaque[1] >> LAP_SHIFT);
    tim_context_swap(self, frame);
}

bool tim_context_leave(struct tim_thread *self)
{
    if (self->lost_contexts) {
        self->lost_contexts--;
        return true;
    }
    if (!self->contexts)
        return false;
    struct tim_frame *frame = self->top;
    while (tim_frame_kind(frame) != TIM_KIND_CONTEXT)
        frame--;
    uint32_t outer_lap = self->resumed_lap;
    for (struct tim_frame *inner = frame + 1; frame->outer_cursor && inner <= self->top; inner++) {
        if (!is_on_path(inner))
            continue;
        uint32_t lap = number_of(self, inner);
        inner->outer_lap = outer_lap;
        outer_lap = lap;
        inner->moved_cursor = false;
    }
    tim_context_swap(self, frame);
    self->contexts--;
    tim_frames_remove(self, frame);
    return true;
}

void tim_context_step_out(struct tim_thread *self, const struct tim_frame *ended)
{
    struct tim_node *from = self->cursor;
    if (!self->contexts || ended->lap != self->resumed_lap || from->label ||
        from->set == TIM_GUESSING_ANCHOR || from->parent != ended->node)
        return;
    struct tim_node *anchor = tim_parent_exact_anchor(self, ended->node->parent);
    if (!anchor)
        return;
    self->resumed_lap = ended->outer_lap;
    TIM_PUBLISH(self->cursor, anchor);
    self->guess = &anchor->first_guess;
    tim_parent_note_jump(self, from);
}

struct tim_frame *tim_context_after(const struct tim_thread *self, struct tim_frame *frame)
{
    while (self->contexts && ++frame <= self->top)
        if (tim_frame_kind(frame) == TIM_KIND_CONTEXT && frame->outer_cursor)
            return frame;
    return NULL;
}
