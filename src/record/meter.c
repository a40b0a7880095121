#include "record/meter.h"

#include <errno.h>

#include "os/fork.h"
#include "record/lap.h"
#include "record/life.h"
#include "record/secondary.h"
#include "record/ticks.h"
#include "record/trace.h"

#define MOST_SPARE_METERS 16

static const struct tim_arguments no_arguments;

struct tim_instance *tim_meter_find(const struct tim_meter *meter,
                                    const struct timemory_component *component)
{
    struct tim_instance *member = meter->first;
    while (member && member->shown.component != component)
        member = member->next;
    return member;
}

static struct tim_instance **link_after(struct tim_instance *member, bool for_stop)
{
    return for_stop ? &member->next_to_stop : &member->next_to_start;
}

static int32_t priority_of(const struct tim_instance *member, bool for_stop)
{
    const struct timemory_component *component = member->shown.component;
    return for_stop ? component->stop_priority : component->start_priority;
}

/* After all of its priority, or right after one that can share its reading. */
static void insert(struct tim_instance **link, struct tim_instance *added, bool for_stop)
{
    int (*read)(int64_t *) = added->shown.component->read;
    int32_t priority = priority_of(added, for_stop);
    for (bool shares = false; *link && priority_of(*link, for_stop) <= priority;
         link = link_after(*link, for_stop)) {
        bool same_source = read && (*link)->shown.component->read == read;
        if (shares && !same_source)
            break;
        shares = same_source && priority_of(*link, for_stop) == priority;
    }
    *link_after(added, for_stop) = *link;
    *link = added;
}

struct tim_instance *tim_meter_add(struct tim_thread *self, struct tim_meter *meter,
                                   const struct timemory_component *component)
{
    struct tim_instance **link = &meter->first;
    while (*link && (*link)->shown.component != component)
        link = &(*link)->next;
    if (*link)
        return *link;
    tim_life_before_use(self, component);
    struct tim_instance *added = tim_instance_create(component, meter, meter->label, meter->scope);
    if (added) {
        insert(&meter->first_to_start, added, false);
        insert(&meter->first_to_stop, added, true);
    }
    return *link = added;
}

void tim_meter_destroy(struct tim_meter *meter)
{
    while (meter->first) {
        struct tim_instance *member = meter->first;
        meter->first = member->next;
        tim_secondary_flush(NULL, member, NULL);
        tim_instance_destroy(member);
    }
    tim_pool_give(meter, meter->size);
}

/* Frees those of other sets that lie in the way. */
static struct tim_meter *take_spare(struct tim_thread *self, const struct tim_set *set)
{
    while (self->spare_meters) {
        struct tim_meter *meter = self->spare_meters;
        self->spare_meters = meter->next_spare;
        self->spare_meter_count--;
        if (meter->unseen_set == set)
            return meter;
        tim_meter_destroy(meter);
    }
    return NULL;
}

static void keep_spare(struct tim_thread *self, struct tim_meter *meter)
{
    meter->node = NULL;
    meter->next_spare = self->spare_meters;
    self->spare_meters = meter;
    self->spare_meter_count++;
}

struct tim_meter *tim_meter_create(struct tim_thread *self, const struct tim_set *set,
                                   const char *label)
{
    struct tim_meter *meter = set->has_hooks ? NULL : take_spare(self, set);
    if (meter)
        return meter; /* with an old label, which only hooks would see */
    meter = tim_pool_take(sizeof *meter);
    if (!meter)
        return NULL;
    meter->size = sizeof *meter;
    meter->label = label;
    meter->scope = set->key.scope;
    meter->unseen_set = set->has_hooks ? NULL : set;
    for (uint32_t i = 0; i < set->member_count; i++) {
        struct tim_instance *member = tim_meter_add(self, meter, set->members[i].component);
        if (member)
            member->enabled = member->chosen = true;
        else
            meter->unseen_set = NULL;
    }
    return meter;
}

void tim_meter_attach(struct tim_meter *meter, struct tim_frame *frame)
{
    frame->meter = meter;
    TIM_STORE(meter->pushed, true);
    meter->node = frame->node;
    meter->slot = frame->slot;
    const struct tim_set *set = meter->node ? tim_set_by_id(meter->node->set) : NULL;
    if (meter->unseen_set && set && set == meter->attached_set)
        return;
    meter->attached_set = set;
    for (struct tim_instance *member = meter->first; member; member = member->next) {
        member->first_cell = TIM_NO_CELL;
        for (uint32_t i = 0; set && i < set->member_count; i++)
            if (set->members[i].component == member->shown.component && set->members[i].cells)
                member->first_cell = set->members[i].first_cell;
    }
}

/* A hook may have forked, and the child must keep out of its parent's tree. */
static struct tim_node *own_node(const struct tim_thread *self, struct tim_meter *meter)
{
    if (meter->node && self->epoch != tim_fork_epoch())
        meter->node = NULL;
    return meter->node;
}

static struct tim_node *node_for(const struct tim_thread *self, struct tim_meter *meter,
                                 const struct tim_instance *member)
{
    return member->first_cell == TIM_NO_CELL ? NULL : own_node(self, meter);
}

void tim_meter_detach(struct tim_thread *self, struct tim_meter *meter, uint64_t now)
{
    tim_meter_stop(self, meter, NULL, no_arguments, now);
    if (meter->unseen_set && self->spare_meter_count < MOST_SPARE_METERS) {
        keep_spare(self, meter);
        return;
    }
    int saved_errno = errno;
    for (struct tim_instance *member = meter->first; member; member = member->next)
        if (member->first_row)
            tim_secondary_flush(self, member, node_for(self, meter, member));
    meter->node = NULL;
    if (!meter->has_bundle || !TIM_EXCHANGE(meter->pushed, false))
        tim_meter_destroy(meter);
    errno = saved_errno;
}

/* Marks the members that are to change state, and returns how many. */
static uint32_t choose(struct tim_meter *meter, const struct tim_instance *only, bool to_stop)
{
    if (meter->unseen_set)
        return to_stop ? meter->running : meter->unseen_set->member_count - meter->running;
    uint32_t count = 0;
    for (struct tim_instance *member = meter->first; member; member = member->next) {
        member->chosen =
            (!only || member == only) &&
            (to_stop ? member->shown.running : member->enabled && !member->shown.running);
        count += member->chosen;
    }
    return count;
}

static void note_cost(struct tim_thread *self, const struct tim_meter *meter, uint64_t start,
                      uint64_t stop)
{
    if (meter->node)
        self->tree->slow_ticks += tim_ticks_between(start, stop);
}

/* What tim_instance_start and tim_instance_stop come to for members without hooks. It is inlined
 * because each return from a frame that is older than a system call is slow. */
TIM_INLINE void read_unseen(struct tim_meter *meter, bool at_stop)
{
    int (*latest)(int64_t *) = NULL;
    int64_t readings[TIMEMORY_MAX_READINGS];
    int error = 0;
    for (struct tim_instance *member = at_stop ? meter->first_to_stop : meter->first_to_start;
         member; member = *link_after(member, at_stop)) {
        const struct timemory_component *component = member->shown.component;
        member->shown.running = !at_stop;
        member->shown.error = at_stop ? member->shown.error : 0;
        if (!component->read)
            continue;
        if (component->read != latest)
            error = (latest = component->read)(readings);
        if (error < 0)
            member->shown.error = error;
        else
            memcpy(at_stop ? member->stop : member->start, readings,
                   component->reading_count * sizeof *readings);
    }
}

static void start_chosen(struct tim_meter *meter, struct tim_arguments arguments)
{
    const struct tim_instance *previous = NULL;
    for (struct tim_instance *member = meter->first_to_start; member;
         member = member->next_to_start) {
        if (member->chosen) {
            tim_instance_start(member, previous, arguments);
            previous = member;
        }
    }
}

void tim_meter_start(struct tim_thread *self, struct tim_meter *meter, struct tim_instance *only,
                     struct tim_arguments arguments)
{
    uint32_t count = choose(meter, only, false);
    if (count == 0)
        return;
    int saved_errno = errno;
    if (meter->node && self->events && own_node(self, meter))
        for (const struct tim_instance *member = meter->first; member; member = member->next)
            tim_trace_before_reading(self, member->shown.component);
    uint64_t before = tim_ticks();
    meter->is_changing = true;
    struct tim_instance *clock = NULL;
    for (struct tim_instance *member = meter->first; member; member = member->next) {
        if (!member->chosen)
            continue;
        tim_life_before_use(self, member->shown.component);
        if (member->shown.component->assemble)
            tim_instance_call(member, member->shown.component->assemble, no_arguments);
        clock = tim_is_elapsed(member->shown.component) ? member : clock;
    }
    if (meter->unseen_set)
        read_unseen(meter, false);
    else
        start_chosen(meter, arguments);
    errno = saved_errno;

    uint64_t now = tim_ticks();
    if (clock)
        clock->start_tick = now;
    if (own_node(self, meter) && meter->running == 0)
        tim_slot_open(meter->slot, meter->node, now);
    meter->running += count;
    meter->is_changing = false;
    note_cost(self, meter, before, now);
}

static void store_lap(struct tim_thread *self, struct tim_node *node,
                      const struct tim_instance *member, uint64_t now)
{
    if (tim_is_elapsed(member->shown.component)) {
        tim_lap_add_ticks(self, node, tim_ticks_between(member->start_tick, now));
        return;
    }
    tim_lap_add_values(self, node, member->first_cell, member);
    if (self->events)
        tim_trace_values(self, node, member, now);
}

static void finish_unseen_laps(struct tim_thread *self, struct tim_meter *meter, uint64_t now)
{
    struct tim_node *node = own_node(self, meter);
    for (struct tim_instance *member = meter->first; member; member = member->next) {
        if ((member->shown.error && !tim_instance_check_lap(member)) || !node ||
            member->first_cell == TIM_NO_CELL)
            continue;
        if (member->shown.component->read)
            tim_instance_evaluate(member, now);
        store_lap(self, node, member, now);
    }
}

static void stop_chosen(struct tim_meter *meter, struct tim_arguments arguments)
{
    const struct tim_instance *previous = NULL;
    for (struct tim_instance *member = meter->first_to_stop; member;
         member = member->next_to_stop) {
        if (member->chosen) {
            tim_instance_stop(member, previous, arguments);
            previous = member;
        }
    }
}

static void finish_laps(struct tim_thread *self, struct tim_meter *meter, uint64_t now)
{
    for (struct tim_instance *member = meter->first; member; member = member->next)
        if (member->chosen && !member->shown.component->operations[TIMEMORY_STOP])
            tim_instance_evaluate(member, now);
    for (struct tim_instance *member = meter->first_to_stop; member; member = member->next_to_stop)
        if (member->chosen && member->shown.component->derive)
            tim_instance_call(member, member->shown.component->derive, no_arguments);
    for (struct tim_instance *member = meter->first; member; member = member->next) {
        if (!member->chosen)
            continue;
        struct tim_node *node = NULL;
        if (tim_instance_check_lap(member)) {
            tim_instance_count_lap(member);
            node = node_for(self, meter, member);
        }
        if (node)
            store_lap(self, node, member, now);
        if (member->first_row)
            tim_secondary_flush(self, member, node);
    }
}

void tim_meter_stop(struct tim_thread *self, struct tim_meter *meter, struct tim_instance *only,
                    struct tim_arguments arguments, uint64_t now)
{
    uint32_t count = choose(meter, only, true);
    if (count == 0)
        return;
    TIM_QUIET_FLOATS;
    int saved_errno = errno;
    meter->is_changing = true;
    if (meter->unseen_set) {
        read_unseen(meter, true);
        finish_unseen_laps(self, meter, now);
    } else {
        stop_chosen(meter, arguments);
        finish_laps(self, meter, now);
    }
    errno = saved_errno;

    meter->running -= count;
    meter->is_changing = false;
    if (own_node(self, meter) && meter->running == 0) {
        /* Nothing reports this cell, but the estimate of our overhead counts its laps. */
        if (!tim_set_by_id(meter->node->set)->reports_elapsed)
            tim_lap_add_ticks(self, meter->node, tim_ticks_between(meter->slot->tick, now));
        tim_trace_lap(self, meter->node, meter->slot->tick, now);
        tim_slot_close(meter->slot, now);
    }
    note_cost(self, meter, now, tim_ticks());
}
