#include "record/waits.h"

#include <errno.h>
#include <sched.h>

#include "os/fork.h"
#include "os/own_calls.h"
#include "record/context.h"
#include "record/lap.h"
#include "record/node.h"
#include "record/parent.h"
#include "record/proxy.h"
#include "record/recorder.h"
#include "record/ticks.h"
#include "record/trace.h"

void *tim_waits_thread(void)
{
    struct tim_thread *self = TIM_LOAD(tim_paused) ? NULL : tim_thread_enter();
    if (!self)
        return NULL;
    int saved_errno = errno;
    bool has_tree = !self->is_delayed && (self->measuring || tim_node_begin_measuring(self));
    errno = saved_errno;
    tim_thread_leave(self);
    return has_tree ? self : NULL;
}

static struct tim_set *clock_alone(uint32_t generation, uint32_t scope)
{
    static struct tim_lineup *lineup;

    if (!TIM_ACQUIRE(lineup)) {
        struct tim_selection selection = tim_components_parse("wall_clock");
        TIM_PUBLISH(lineup, tim_lineup_of(&selection));
    }
    struct tim_set *set =
        TIM_ACQUIRE(lineup) ? tim_lineup_resolve(TIM_ACQUIRE(lineup), generation) : NULL;
    if (!set || !scope)
        return set;
    struct tim_set_key key = set->key;
    key.scope |= scope;
    return tim_set_of(&key);
}

static struct tim_node *node_for(struct tim_thread *proxy, const struct timemory_context *context,
                                 const char *label, uint32_t scope)
{
    struct tim_set *set = clock_alone(proxy->ready_state, scope);
    struct tim_node *place;
    if (!set || !tim_context_place(context, &place))
        return NULL;
    struct tim_name name = tim_name_of(label);
    struct tim_node *parent =
        set->key.scope & TIMEMORY_SCOPE_FLAT ? proxy->root : tim_parent_exact_anchor(proxy, place);
    struct tim_node *node = parent ? tim_node_child(proxy, parent, &name, set) : NULL;
    return node ? node : tim_node_overflow(proxy, set);
}

static void add(void *thread, const struct timemory_context *parent, const char *label,
                uint64_t start, uint64_t end, uint32_t scope)
{
    struct tim_thread *owner = thread;
    /* Being busy keeps signal handlers out. */
    struct tim_thread *self = owner && !TIM_LOAD(tim_paused) ? tim_thread_enter() : NULL;
    if (!self)
        return;
    int saved_errno = errno;
    tim_hooks_suppressed++;
    uint32_t epoch = tim_fork_epoch(); /* a fork may have copied a lock that was held */
    while (__atomic_exchange_n(&owner->waits_locked_in, epoch, __ATOMIC_ACQUIRE) == epoch)
        sched_yield();
    struct tim_thread *proxy =
        owner->epoch == epoch ? tim_proxy_in(&owner->waits_proxy, owner) : NULL;
    struct tim_node *node = proxy ? node_for(proxy, parent, label, scope) : NULL;
    if (node) {
        tim_lap_add_ticks(proxy, node, tim_ticks_between(start, end));
        tim_trace_lap(self, node, start, end);
    }
    TIM_PUBLISH(owner->waits_locked_in, 0);
    tim_hooks_suppressed--;
    errno = saved_errno;
    tim_thread_leave(self);
}

void tim_waits_add(void *thread, const struct timemory_context *parent, const char *label,
                   uint64_t start, uint64_t end)
{
    add(thread, parent, label, start, end, 0);
}

void tim_waits_add_span(void *thread, const struct timemory_context *parent, const char *label,
                        uint64_t start, uint64_t end)
{
    add(thread, parent, label, start, end, TIM_SCOPE_ALONGSIDE);
}
