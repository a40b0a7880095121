#include "common/switch.h"

#include <errno.h>

static struct tim_switch *per_process;

/* Those that this thread holds for its fork. */
static __thread struct tim_switch *forking;

/* False also if a signal handler has interrupted this thread's own use of it. */
static bool lock(struct tim_switch *power)
{
    const struct timemory_unstable *recorder = tim_recorder();
    if (power->epoch != recorder->fork_epoch() || recorder->is_ending_abruptly() ||
        pthread_mutex_lock(&power->lock) != 0)
        return false;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &power->cancel_state);
    timemory_gotcha_suppress(true);
    return true;
}

static void unlock(struct tim_switch *power)
{
    int cancel_state = power->cancel_state;
    timemory_gotcha_suppress(false);
    pthread_mutex_unlock(&power->lock);
    pthread_setcancelstate(cancel_state, NULL);
}

static void turn_off(struct tim_switch *power)
{
    if (power->is_on)
        power->turn_off();
    power->is_on = false;
}

void tim_switch_turn_off(struct tim_switch *power)
{
    if (lock(power)) {
        turn_off(power);
        unlock(power);
    }
}

void tim_switch_try_again(struct tim_switch *power)
{
    if (!lock(power))
        return;
    if (power->regions && !power->is_on && !power->is_finished)
        power->is_on = power->turn_on();
    unlock(power);
}

static void before_fork(void)
{
    int saved_errno = errno;
    forking = __atomic_load_n(&per_process, __ATOMIC_ACQUIRE);
    for (struct tim_switch *power = forking; power; power = power->next) {
        if (!lock(power))
            continue;
        power->is_held_for_fork = true;
        power->is_interrupted = power->is_on;
        turn_off(power);
    }
    errno = saved_errno;
}

static void after_fork_in_parent(void)
{
    int saved_errno = errno;
    for (struct tim_switch *power = forking; power; power = power->next) {
        if (!power->is_held_for_fork)
            continue;
        power->is_held_for_fork = false;
        if (power->is_interrupted)
            power->is_on = power->turn_on();
        unlock(power);
    }
    errno = saved_errno;
}

static void after_fork_in_child(void)
{
    for (struct tim_switch *power = forking; power; power = power->next)
        if (power->is_held_for_fork)
            unlock(power);
    for (struct tim_switch *power = per_process; power; power = power->next) {
        power->lock = (pthread_mutex_t) PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
        power->regions = 0;
        power->is_held_for_fork = false;
        power->epoch = tim_recorder()->fork_epoch();
    }
}

void tim_switch_init(const struct timemory_component *component)
{
    struct tim_switch *power = component->data;
    if (power->epoch)
        return;
    power->epoch = tim_recorder()->fork_epoch();
    if (!power->is_per_process)
        return;
    while (!__atomic_compare_exchange_n(&per_process, &power->next, power, false, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
        continue;
    if (!power->next)
        pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

void tim_switch_start(struct timemory_instance *self)
{
    struct tim_switch *power = self->component->data;
    if (!lock(power))
        return;
    *(uint32_t *) self->state = power->epoch;
    if (power->regions++ == 0 && !power->is_finished)
        power->is_on = power->turn_on();
    unlock(power);
}

void tim_switch_stop(struct timemory_instance *self)
{
    struct tim_switch *power = self->component->data;
    uint32_t *counted_in = self->state;
    if (*counted_in == power->epoch && lock(power)) {
        if (--power->regions == 0)
            turn_off(power);
        unlock(power);
    }
    *counted_in = 0;
}

void tim_switch_finalize(const struct timemory_component *component)
{
    struct tim_switch *power = component->data;
    if (lock(power)) {
        turn_off(power);
        power->is_finished = true;
        unlock(power);
    }
}
