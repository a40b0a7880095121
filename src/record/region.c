#include "record/region.h"

#include "os/fork.h"
#include "record/context.h"
#include "record/frames.h"
#include "record/lap.h"
#include "record/meter.h"
#include "record/node.h"
#include "record/parent.h"
#include "record/ticks.h"
#include "record/trace.h"

static void step_down(struct tim_thread *self, struct tim_node *node)
{
    struct tim_node *from = self->cursor;
    *self->guess = node;
    self->guess = &node->first_guess;
    TIM_PUBLISH(self->cursor, node);
    if (TIM_LOAD(from->watched))
        tim_parent_note_move(self, from, node);
}

/* One level, whichever region has ended. */
static void step_up(struct tim_thread *self)
{
    if (self->overflow_levels) {
        self->overflow_levels--;
        tim_thread_update_fast_set(self);
        return;
    }
    if (!self->tree) {
        TIM_PUBLISH(self->inherited, self->inherited ? self->inherited->parent : NULL);
        return;
    }
    struct tim_node *from = self->cursor;
    if (!from->label)
        return; /* there was no memory to copy an inherited path */
    self->guess = &from->next_guess;
    TIM_PUBLISH(self->cursor, from->parent);
    if (TIM_LOAD(from->watched))
        tim_parent_note_move(self, from, NULL);
}

static struct tim_node *find_node(struct tim_thread *self, const struct tim_name *name,
                                  struct tim_set *set)
{
    if (set->key.scope & TIMEMORY_SCOPE_FLAT)
        return tim_node_child(self, self->root, name, set);
    if (self->overflow_levels)
        return NULL; /* its parent has no node, so any node would give it a wrong path */
    if (TIM_LOAD(self->cursor->watched))
        return tim_parent_child(self, name, set);
    return tim_node_child(self, self->cursor, name, set);
}

/* Chooses the frame's node, and moves the cursor. */
static void place(struct tim_thread *self, struct tim_frame *frame, const struct tim_name *name,
                  struct tim_set *set)
{
    bool flat = set->key.scope & TIMEMORY_SCOPE_FLAT;
    if (!flat && self->cursor->levels + self->overflow_levels >= set->key.max_depth) {
        tim_parent_note_too_deep(self, name, set);
        return;
    }
    struct tim_node *node = find_node(self, name, set);
    /* In this order, so that a lap past the limit costs no system call. */
    if (!node && tim_budget_take(0, TIM_NEED_ROWS) && tim_fork_memory_is_borrowed())
        return;
    frame->moved_cursor = !flat;
    frame->node = node ? node : tim_node_overflow(self, set);
    if (flat)
        return;
    if (node) {
        step_down(self, node);
    } else {
        self->overflow_levels++;
        tim_thread_update_fast_set(self);
    }
}

struct tim_frame *tim_region_push(struct tim_thread *self, enum tim_kind kind,
                                  const struct tim_name *name, struct tim_set *set)
{
    if (!tim_frames_reserve(self))
        return NULL;
    struct tim_frame *frame = self->top + 1;
    if (kind == TIM_KIND_RECORD)
        tim_frames_reserve_id(self);
    *frame = (struct tim_frame){ .key = self->next_key | TIM_KEY_GENERAL | kind,
                                 .slot = frame->slot,
                                 .name_hash = name->hash,
                                 .foreign_id = UINT64_MAX };
    if (set && set->has_rows && !self->is_delayed &&
        (self->measuring || tim_node_begin_measuring(self)) && tim_frame_give_slot(self, frame))
        place(self, frame, name, set);

    if (kind == TIM_KIND_RECORD)
        self->next_key += 1U << TIM_KEY_ID_SHIFT;
    if (kind == TIM_KIND_REGION) {
        frame->skipped = tim_skipped_regions();
        tim_cpu_add(&tim_local.skipped_pushes, -frame->skipped);
    }
    self->top = frame;
    return frame;
}

static void start_meter(struct tim_thread *self, struct tim_frame *frame,
                        const struct tim_name *name, const struct tim_set *set)
{
    const struct tim_label *label =
        frame->node ? frame->node->label : tim_name_intern_or_overflow(name->text);
    struct tim_meter *meter = label ? tim_meter_create(self, set, label->text) : NULL;
    if (!meter) {
        frame->node = NULL;
        return;
    }
    tim_meter_attach(meter, frame);
    tim_meter_start(self, meter, NULL, (struct tim_arguments){ 0 });
}

struct tim_frame *tim_region_open(struct tim_thread *self, enum tim_kind kind,
                                  const struct tim_name *name, struct tim_set *set)
{
    struct tim_frame *frame = tim_region_push(self, kind, name, set);
    if (!frame || !set)
        return frame;
    if (frame->node ? set->needs_meter : set->has_markers)
        start_meter(self, frame, name, set);
    else if (frame->node)
        tim_slot_open(frame->slot, frame->node, tim_ticks());
    return frame;
}

static void stop_clock(struct tim_thread *self, const struct tim_frame *frame, uint64_t now)
{
    tim_lap_add_ticks(self, frame->node, tim_ticks_between(frame->slot->tick, now));
    tim_trace_lap(self, frame->node, frame->slot->tick, now);
    tim_slot_close(frame->slot, now);
}

int64_t tim_region_close(struct tim_thread *self, struct tim_frame *frame, uint64_t now)
{
    tim_frame_make_general(frame);
    int64_t ticks = frame->node ? (int64_t) tim_ticks_between(frame->slot->tick, now) : -1;
    if (frame->meter)
        tim_meter_detach(self, frame->meter, now);
    else if (frame->node)
        stop_clock(self, frame, now);
    frame->meter = NULL;

    if (frame->moved_cursor) {
        struct tim_frame *context = tim_context_after(self, frame);
        if (context)
            tim_context_swap(self, context);
        step_up(self);
        if (context)
            tim_context_swap(self, context);
    } else if (frame->node) {
        tim_context_step_out(self, frame);
    }
    tim_frames_remove(self, frame);
    return ticks;
}

void tim_region_close_all(struct tim_thread *self)
{
    uint64_t now = tim_ticks();
    self->lost_contexts = 0;
    while (self->top > self->frames) {
        if (tim_frame_kind(self->top) == TIM_KIND_CONTEXT)
            tim_context_leave(self);
        else
            tim_region_close(self, self->top, now);
    }
}

/* An interrupted end may have added its lap and not yet cleared its slot. So the innermost region
 * is surely still running only if its node has no laps at all. */
static bool is_surely_running(const struct tim_frame *frame, bool innermost)
{
    const struct tim_node *node = frame->node;
    if (!node || !frame->slot || frame->slot->node != node->id)
        return false;
    for (uint32_t i = 0; i < tim_set_by_id(node->set)->cells; i++)
        if (innermost ? node->cells[i].sequence != 0 : node->cells[i].sequence % 2 != 0)
            return false;
    return true;
}

TIM_COLD void tim_region_salvage(struct tim_thread *self)
{
    uint64_t now = tim_ticks();
    /* The marker may have an unpublished record, and readers see none after that in its chunk. */
    struct tim_appender interrupted = self->appender;
    self->appender = (struct tim_appender){ .tree = interrupted.tree };
    for (const struct tim_frame *frame = self->top; frame > self->frames; frame--) {
        if (!is_surely_running(frame, frame == self->top))
            continue;
        struct tim_frame copy = *frame;
        tim_frame_make_general(&copy);
        if (!copy.meter)
            stop_clock(self, &copy, now);
        else if (!copy.meter->is_changing)
            tim_meter_stop(self, copy.meter, NULL, (struct tim_arguments){ 0 }, now);
    }
    self->appender = interrupted;
}
