#include "record/region.h"

#include <errno.h>

#include "os/fork.h"
#include "record/frames.h"
#include "record/lap.h"
#include "record/node.h"
#include "record/parent.h"
#include "record/ticks.h"

static unsigned size_class(const struct tim_set *set)
{
    return 32U - (unsigned) __builtin_clz(2 * set->readings - 1);
}

/* Room for the start's readings and then the stop's. A free buffer links to the next. */
static int64_t *take_readings(struct tim_thread *self, const struct tim_set *set)
{
    int64_t **list = &self->free_readings[size_class(set)];
    int64_t *readings = *list;
    if (!readings)
        return tim_allocate_forever(sizeof *readings << size_class(set));
    memcpy(list, readings, sizeof *list);
    return readings;
}

static void return_readings(struct tim_thread *self, const struct tim_set *set, int64_t *readings)
{
    int64_t **list = &self->free_readings[size_class(set)];
    memcpy(readings, list, sizeof *list);
    *list = readings;
}

static void read_sources(const struct tim_source *sources, uint32_t count, int64_t *readings)
{
    int saved_errno = errno;
    for (uint32_t i = 0; i < count; i++)
        readings[sources[i].at] = sources[i].read(&readings[sources[i].at + 1]);
    errno = saved_errno;
}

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
    if (set->key.scope & TIM_SCOPE_FLAT)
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
    bool flat = set->key.scope & TIM_SCOPE_FLAT;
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

static void start(struct tim_thread *self, struct tim_frame *frame, const struct tim_set *set)
{
    uint64_t now = tim_ticks();
    if (set->source_count) {
        frame->readings = take_readings(self, set);
        if (!frame->readings) {
            frame->node = NULL;
            return;
        }
        uint64_t before = now;
        read_sources(set->start_order, set->source_count, frame->readings);
        now = tim_ticks();
        self->tree->slow_ticks += tim_ticks_between(before, now);
    }
    frame->slot->tick = now;
    tim_cpu_store_fence();
    frame->slot->node = frame->node->id;
}

struct tim_frame *tim_region_open(struct tim_thread *self, enum tim_kind kind,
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
    if (set && (self->measuring || tim_node_begin_measuring(self)) &&
        tim_frame_give_slot(self, frame))
        place(self, frame, name, set);

    if (kind == TIM_KIND_RECORD)
        self->next_key += 1U << TIM_KEY_ID_SHIFT;
    if (kind == TIM_KIND_REGION) {
        frame->skipped = tim_skipped_regions();
        tim_cpu_add(&tim_local.skipped_pushes, -frame->skipped);
    }
    self->top = frame;
    if (frame->node)
        start(self, frame, set);
    return frame;
}

static uint64_t stop(struct tim_thread *self, struct tim_frame *frame, uint64_t now)
{
    struct tim_node *node = frame->node;
    const struct tim_set *set = tim_set_by_id(node->set);
    int64_t *readings = frame->readings;
    if (readings)
        read_sources(set->stop_order, set->source_count, readings + set->readings);
    uint64_t ticks = tim_ticks_between(frame->slot->tick, now);
    tim_lap_add(self, node, set, ticks, readings);
    tim_cpu_store_fence();
    frame->slot->node = 0;
    frame->slot->tick = now;
    if (readings) {
        return_readings(self, set, readings);
        self->tree->slow_ticks += tim_ticks_between(now, tim_ticks());
    }
    return ticks;
}

int64_t tim_region_close(struct tim_thread *self, struct tim_frame *frame, uint64_t now)
{
    tim_frame_make_general(frame);
    int64_t ticks = frame->node ? (int64_t) stop(self, frame, now) : -1;
    if (frame->moved_cursor)
        step_up(self);
    tim_frames_remove(self, frame);
    return ticks;
}

void tim_region_close_all(struct tim_thread *self)
{
    uint64_t now = tim_ticks();
    while (self->top > self->frames)
        tim_region_close(self, self->top, now);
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
        stop(self, &copy, now);
    }
    self->appender = interrupted;
}
