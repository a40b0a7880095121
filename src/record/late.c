/* A thread's late laps go to a proxy, under tim_lock. Whoever adds them need not be known to the
 * recorder, and may be inside a hook. */
#include "record/late.h"

#include <errno.h>

#include "os/dying.h"
#include "os/fork.h"
#include "os/lock.h"
#include "os/own_calls.h"
#include "record/charge.h"
#include "record/clear.h"
#include "record/context.h"
#include "record/meter.h"
#include "record/node.h"
#include "record/parent.h"
#include "record/proxy.h"
#include "record/recorder.h"
#include "record/trace.h"

static struct timemory_settler *settlers;

bool tim_late_capture(struct timemory_origin *origin, const struct timemory_component *component)
{
    static struct tim_charger chargers[TIM_MAX_COMPONENTS];

    struct tim_thread *self = tim_thread_enter();
    if (!self)
        return false;
    int saved_errno = errno;
    struct tim_charger *charger = &chargers[component->enumerator];
    if (!TIM_LOAD(charger->component))
        TIM_STORE(charger->component, component);
    bool is_measured = tim_charge_is_wanted(self, charger);
    if (is_measured) {
        origin->thread = self;
        tim_context_capture(self, &origin->place);
    }
    errno = saved_errno;
    tim_thread_leave(self);
    return is_measured;
}

bool tim_late_capture_row(struct timemory_origin *origin, const struct timemory_instance *instance)
{
    const struct tim_node *node = tim_instance_of(instance)->meter->node;
    struct tim_thread *self = tim_local.self;
    *origin = (struct timemory_origin){ self, { { (uintptr_t) node, self->epoch } } };
    return node && self->tree;
}

/* A second node for a region's row: the first is its own thread's to write. */
static struct tim_node *twin_of(struct tim_thread *proxy, const struct tim_node *region,
                                const struct timemory_component *component)
{
    const struct tim_set_key *own = &tim_set_by_id(region->set)->key;
    struct tim_set_key key = { .scope = own->scope, .max_depth = own->max_depth };
    tim_selection_add(&key.selection, component->enumerator);
    struct tim_set *set = tim_set_of(&key);
    if (!set)
        return NULL;
    struct tim_name name = tim_name_of_label(region->label);
    struct tim_node *twin = tim_node_child(proxy, region->parent, &name, set);
    return twin ? twin : tim_node_overflow(proxy, set);
}

static struct tim_node *row_for(struct tim_thread *proxy, const struct timemory_late_lap *lap)
{
    struct tim_node *place;
    bool has_place = tim_context_place(&lap->origin.place, &place);
    if (!lap->label)
        return place ? twin_of(proxy, place, lap->component) : NULL;
    struct tim_set *set = tim_charge_set(lap->component);
    struct tim_label *path[] = { tim_name_intern_or_overflow(lap->label),
                                 lap->detail ? tim_name_intern_or_overflow(lap->detail) : NULL };
    if (!set || !path[0])
        return NULL;
    struct tim_node *parent = set->key.scope & TIMEMORY_SCOPE_FLAT ? proxy->root
                              : has_place ? tim_parent_exact_anchor(proxy, place)
                                          : NULL;
    return tim_charge_descend(proxy, set, parent, path, path[1] ? 2 : 1);
}

static void trace(const struct tim_thread *owner, const struct tim_node *row,
                  const struct timemory_late_lap *lap)
{
    static struct tim_thread *holder; /* of the one ring for all devices */

    struct tim_thread *ring = tim_proxy_in(&holder, owner);
    if (ring)
        tim_trace_device_lap(ring, row, lap->track, lap->start, lap->end);
}

void tim_late_add(const struct timemory_late_lap *laps, size_t count)
{
    uint32_t epoch = tim_fork_epoch();
    tim_hooks_suppressed++;
    tim_lock();
    for (const struct timemory_late_lap *lap = laps; lap < laps + count; lap++) {
        struct tim_thread *owner = lap->origin.thread;
        if (tim_recorder_is_closed() || (uint32_t) lap->origin.place.opaque[1] != epoch)
            continue;
        struct tim_thread *proxy = tim_proxy_in(&owner->late_proxy, owner);
        struct tim_node *row = proxy ? row_for(proxy, lap) : NULL;
        if (row)
            tim_charge_lap(proxy, row, lap->values);
        if (row && lap->track)
            trace(owner, row, lap);
    }
    tim_unlock();
    tim_hooks_suppressed--;
}

void tim_late_catch_up(struct tim_thread *owner)
{
    if (!owner->tree || owner->tree->clearings == tim_clear_count())
        return;
    tim_lock();
    if (owner->late_proxy && owner->late_proxy->epoch == owner->epoch)
        tim_clear_catch_up(owner->late_proxy);
    tim_unlock();
}

void tim_late_add_settler(struct timemory_settler *settler)
{
    tim_lock();
    settler->next = settlers;
    TIM_PUBLISH(settlers, settler);
    tim_unlock();
}

void tim_late_settle(enum timemory_occasion occasion)
{
    int saved_errno = errno;
    tim_hooks_suppressed++;
    for (const struct timemory_settler *one = TIM_ACQUIRE(settlers); one; one = one->next)
        one->settle(tim_is_dying() ? TIMEMORY_ABRUPT_END : occasion);
    tim_hooks_suppressed--;
    errno = saved_errno;
}
