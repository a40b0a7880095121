/* Sets of wrappers: their first use, the initializer, starting and stopping. */
#include "api/gotcha.h"

#include <pthread.h>
#include <time.h>

#include "api/core.h"
#include "base/log.h"
#include "os/lock.h"
#include "os/objects.h"
#include "record/recorder.h"
#include "record/thread.h"

#define LARGEST_STRUCT 4096
#define LONGEST_WAIT_MS 2000

bool tim_gotcha_understands(const void *given, size_t known, const char *what)
{
    size_t size = *(const size_t *) given;
    bool understood = size >= known && size <= LARGEST_STRUCT;
    for (size_t at = known; understood && at < size; at++)
        understood = !((const char *) given)[at];
    if (!understood)
        tim_warn("a %s has `size` %zu, where this version's is %zu; it is ignored", what, size,
                 known);
    return understood;
}

bool tim_gotcha_is_retired(const struct tim_gotcha *set)
{
    return TIM_LOAD(set->is_disabled) || tim_recorder_is_closed();
}

bool tim_gotcha_is_initializing(const struct tim_gotcha *set)
{
    return TIM_LOAD(set->initializing_thread) == &tim_local && !TIM_LOAD(set->is_configured);
}

static void start_as_member(struct timemory_instance *self)
{
    tim_api_gotcha_start(self->component->data);
}

static void stop_as_member(struct timemory_instance *self)
{
    tim_api_gotcha_stop(self->component->data);
}

static void announce(const struct tim_gotcha *set)
{
    struct tim_own_calls calls = tim_own_calls_begin();
    tim_objects_pin(set->shown);
    struct timemory_component component = {
        .size = sizeof component,
        .name = set->options.name,
        .description = "Intercepts a set of functions while it runs",
        .tags = "tpls::gotcha",
        .operations = { [TIMEMORY_START] = start_as_member, [TIMEMORY_STOP] = stop_as_member },
        .data = set->shown,
    };
    if (component.name)
        tim_api_component_register(&component);
    tim_own_calls_end(calls);
}

static bool keep(const char **text)
{
    return !*text || (*text = tim_copy_forever(*text));
}

static struct tim_gotcha *create(struct timemory_gotcha *shown)
{
    struct tim_gotcha *set = tim_allocate_forever(sizeof *set);
    if (!set)
        return NULL;
    set->shown = shown;
    set->options = *shown;
    if (!keep(&set->options.components) || !keep(&set->options.tag) || !keep(&set->options.tool))
        return NULL;
    set->type = (struct timemory_bundle_type) TIMEMORY_BUNDLE_TYPE_WITH(set->options.components,
                                                                        set->options.tag, 0);
    return set;
}

struct tim_gotcha *tim_gotcha_of(struct timemory_gotcha *shown)
{
    if (!shown || !tim_gotcha_understands(shown, sizeof *shown, "struct timemory_gotcha"))
        return NULL;
    struct tim_gotcha *set = TIM_ACQUIRE(shown->key);
    if (set)
        return set;
    tim_lock();
    bool is_new = !(set = shown->key);
    if (is_new)
        TIM_PUBLISH(shown->key, set = create(shown));
    tim_unlock();
    if (!set)
        tim_warn("out of memory; a set of functions is not intercepted");
    else if (is_new)
        announce(set);
    return set;
}

struct tim_gotcha_slot *tim_gotcha_slot_of(struct timemory_gotcha_slot *shown)
{
    if (!shown || !tim_gotcha_understands(shown, sizeof *shown, "struct timemory_gotcha_slot"))
        return NULL;
    struct tim_gotcha_slot *slot = TIM_ACQUIRE(shown->key);
    struct tim_gotcha *set = slot ? NULL : tim_gotcha_of(shown->set);
    if (!set)
        return slot;
    struct tim_own_calls calls = tim_own_calls_begin();
    tim_objects_pin(shown);
    tim_lock();
    if (!(slot = shown->key) && (slot = tim_allocate_forever(sizeof *slot))) {
        *slot = (struct tim_gotcha_slot){
            .replaces = shown->replaces, .set = set, .shown = shown, .next = set->slots
        };
        TIM_PUBLISH(set->slots, slot);
        TIM_PUBLISH(shown->key, slot);
    }
    tim_unlock();
    tim_own_calls_end(calls);
    if (!slot)
        tim_warn("out of memory; a function is not intercepted");
    return slot;
}

void tim_api_gotcha_declare(struct timemory_gotcha_slot *shown)
{
    struct tim_gotcha_slot *slot = tim_gotcha_slot_of(shown);
    if (slot && !slot->set->options.initializer && TIM_LOAD(slot->set->initializing_thread))
        tim_api_gotcha_bind(shown, NULL);
}

static void initialize(struct tim_gotcha *set)
{
    if (set->options.initializer)
        set->options.initializer(set->shown);
    else
        for (struct tim_gotcha_slot *slot = TIM_ACQUIRE(set->slots); slot; slot = slot->next)
            tim_api_gotcha_bind(slot->shown, NULL);
    if (tim_api_gotcha_count(set->shown, TIMEMORY_GOTCHA_FILLED) > 0)
        tim_hooks_apply();
}

/* Not for ever: this thread may hold the loader's lock, which the other needs, or be a forked child
 * in which the other does not exist. */
static void wait_for_initializer(const struct tim_gotcha *set)
{
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    for (int ms = 0; ms < LONGEST_WAIT_MS && !TIM_ACQUIRE(set->is_configured); ms++)
        nanosleep(&(struct timespec){ .tv_nsec = 1000000 }, NULL);
    pthread_setcancelstate(cancel_state, NULL);
    if (!TIM_ACQUIRE(set->is_configured))
        tim_warn("another thread is still binding a set of functions; calls may be missed");
}

void tim_api_gotcha_configure(struct timemory_gotcha *shown)
{
    struct tim_gotcha *set = tim_gotcha_of(shown);
    if (!set || TIM_ACQUIRE(set->is_configured) || tim_gotcha_is_initializing(set) ||
        tim_gotcha_is_retired(set))
        return;
    struct tim_own_calls calls = tim_own_calls_begin();
    const void *nobody = NULL;
    if (TIM_REPLACE(set->initializing_thread, &nobody, &tim_local)) {
        initialize(set);
        TIM_PUBLISH(set->is_configured, true);
    } else if (!TIM_LOAD(set->was_waited_for)) {
        wait_for_initializer(set);
        TIM_STORE(set->was_waited_for, true);
    }
    tim_own_calls_end(calls);
}

/* These two change filled slots only. The caller holds tim_lock. */
static void change(struct tim_gotcha_slot *slot, unsigned off, unsigned on)
{
    if (slot->state & TIMEMORY_GOTCHA_FILLED)
        TIM_PUBLISH(slot->state, (slot->state & ~off) | (slot->set->is_disabled ? 0 : on));
}

static void change_all(struct tim_gotcha *set, unsigned off, unsigned on)
{
    for (struct tim_gotcha_slot *slot = set->slots; slot; slot = slot->next)
        change(slot, off, on);
}

static void revert(struct tim_gotcha_slot *slot)
{
    change(slot, TIMEMORY_GOTCHA_READY | TIMEMORY_GOTCHA_ACTIVE, tim_gotcha_first_ready(slot));
}

void tim_api_gotcha_start(struct timemory_gotcha *shown)
{
    struct tim_gotcha *set = tim_gotcha_of(shown);
    if (!set)
        return;
    tim_api_gotcha_configure(shown);
    tim_lock();
    change_all(set, 0, TIMEMORY_GOTCHA_READY | (set->starts++ ? 0 : TIMEMORY_GOTCHA_ACTIVE));
    tim_unlock();
}

void tim_api_gotcha_stop(struct timemory_gotcha *shown)
{
    struct tim_gotcha *set = tim_gotcha_of(shown);
    if (!set)
        return;
    tim_lock();
    if (set->starts > 0 && --set->starts == 0)
        for (struct tim_gotcha_slot *slot = set->slots; slot; slot = slot->next)
            revert(slot);
    tim_unlock();
}

void tim_api_gotcha_revert(struct timemory_gotcha_slot *shown)
{
    struct tim_gotcha_slot *slot = tim_gotcha_slot_of(shown);
    tim_lock();
    if (slot)
        revert(slot);
    tim_unlock();
}

void tim_api_gotcha_disable(struct timemory_gotcha *shown)
{
    struct tim_gotcha *set = tim_gotcha_of(shown);
    if (!set)
        return;
    tim_lock();
    TIM_STORE(set->is_disabled, true);
    change_all(set, TIMEMORY_GOTCHA_READY | TIMEMORY_GOTCHA_ACTIVE, 0);
    tim_unlock();
}

void tim_api_gotcha_set_ready(struct timemory_gotcha *shown, struct timemory_gotcha_slot *only,
                              bool ready)
{
    struct tim_gotcha *set = tim_gotcha_of(shown);
    struct tim_gotcha_slot *slot = tim_gotcha_slot_of(only);
    tim_lock();
    if (slot)
        change(slot, TIMEMORY_GOTCHA_READY, ready ? TIMEMORY_GOTCHA_READY : 0);
    else if (set && !only)
        change_all(set, TIMEMORY_GOTCHA_READY, ready ? TIMEMORY_GOTCHA_READY : 0);
    tim_unlock();
}

static unsigned state_of(const struct tim_gotcha_slot *slot)
{
    unsigned state = TIM_ACQUIRE(slot->state);
    if (tim_gotcha_is_retired(slot->set))
        state = (state & TIMEMORY_GOTCHA_FILLED) | TIMEMORY_GOTCHA_FINALIZED;
    if (state & TIMEMORY_GOTCHA_FILLED && slot->suppresses && !tim_gotcha_is_suppressed())
        state |= TIMEMORY_GOTCHA_SUPPRESSIBLE;
    return state;
}

unsigned tim_api_gotcha_state(struct timemory_gotcha_slot *shown)
{
    const struct tim_gotcha_slot *slot = tim_gotcha_slot_of(shown);
    return slot ? state_of(slot) : 0;
}

size_t tim_api_gotcha_count(struct timemory_gotcha *shown, unsigned state)
{
    const struct tim_gotcha *set = tim_gotcha_of(shown);
    size_t count = 0;
    for (const struct tim_gotcha_slot *slot = set ? TIM_ACQUIRE(set->slots) : NULL; slot;
         slot = slot->next)
        count += (state_of(slot) & state) == state;
    return count;
}
