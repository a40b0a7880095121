#include "record/life.h"

#include "os/fork.h"
#include "os/lock.h"
#include "record/host_call.h"

static struct {
    struct tim_mutex initializing; /* other threads wait here for global_init */
    const struct tim_local *initializer;
    uint32_t epoch; /* of the process that ran global_init; a forked child runs it again */
} lives[TIM_MAX_COMPONENTS];

static void call(timemory_life_hook hook, const struct timemory_component *component)
{
    struct tim_host_call host_call = tim_host_call_begin();
    if (hook)
        hook(component);
    tim_host_call_end(host_call);
}

static bool is_alive(int number)
{
    return TIM_ACQUIRE(lives[number].epoch) == tim_fork_epoch();
}

static void initialize_globally(const struct timemory_component *component)
{
    __typeof__(lives[0]) *life = &lives[component->enumerator];
    /* The hook itself may use the component. */
    if (is_alive(component->enumerator) || TIM_LOAD(life->initializer) == &tim_local)
        return;
    if (!component->global_init) {
        TIM_PUBLISH(life->epoch, tim_fork_epoch());
        return;
    }
    tim_mutex_lock(&life->initializing);
    if (!is_alive(component->enumerator)) {
        TIM_STORE(life->initializer, &tim_local);
        call(component->global_init, component);
        TIM_PUBLISH(life->epoch, tim_fork_epoch());
        TIM_STORE(life->initializer, NULL);
    }
    tim_mutex_unlock(&life->initializing);
}

void tim_life_initialize(struct tim_thread *self, const struct timemory_component *component)
{
    initialize_globally(component);
    if (self) {
        tim_selection_add(&self->used_components, component->enumerator);
        call(component->thread_init, component);
    }
}

void tim_life_end_thread(struct tim_thread *self)
{
    struct tim_selection used = self->used_components;
    self->used_components = (struct tim_selection){ 0 };
    for (int n = tim_selection_next(&used, 0); n >= 0; n = tim_selection_next(&used, n + 1))
        call(tim_component_at(n)->thread_finalize, tim_component_at(n));
}

void tim_life_end_process(void)
{
    for (int number = 0; number < TIM_MAX_COMPONENTS; number++)
        if (is_alive(number))
            call(tim_component_at(number)->global_finalize, tim_component_at(number));
}
