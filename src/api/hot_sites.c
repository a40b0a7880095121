/* The call-site macros. */
#include "api/hot.h"

static TIM_NOINLINE struct timemory_site *begin_site_in_full(struct timemory_site *site)
{
    return tim_core()->begin_site(site);
}

static TIM_NOINLINE void end_site_in_full(struct timemory_site *site)
{
    tim_core()->end_site(site);
}

static TIM_NOINLINE struct timemory_site *begin_site_unguessed(struct timemory_site *site,
                                                               struct tim_thread *self)
{
    const struct tim_label *label = TIM_ACQUIRE(site->key);
    struct tim_node *node = label ? tim_fast_find_label(self, label) : NULL;
    bool opened = node && tim_fast_open(self, node, TIM_KIND_SITE, true);
    tim_thread_leave(self);
    return TIM_LIKELY(opened) ? site : begin_site_in_full(site);
}

struct timemory_site *timemory_site_begin(struct timemory_site *site)
{
    struct tim_thread *self = tim_local.self;
    uint32_t state;
    if (TIM_UNLIKELY(!site || TIM_LOAD(tim_paused) || !(state = tim_thread_try_claim(self))))
        return begin_site_in_full(site);
    struct tim_node *node = tim_fast_guess(self, self->fast_set);
    if (TIM_UNLIKELY(!node || node->label != TIM_LOAD(site->key) ||
                     !tim_fast_open(self, node, TIM_KIND_SITE, false)))
        return begin_site_unguessed(site, self);
    tim_thread_release(self, state);
    return site;
}

void timemory_site_end(struct timemory_site *site)
{
    struct tim_thread *self = tim_local.self;
    uint32_t state;
    if (TIM_UNLIKELY(!site || !(state = tim_thread_try_claim(self)))) {
        end_site_in_full(site);
        return;
    }
    if (TIM_LIKELY(tim_fast_can_close(self, TIM_KIND_SITE) &&
                   self->top->node->label == TIM_LOAD(site->key))) {
        tim_hot_close_and_release(self, state, tim_cpu_counter());
        return;
    }
    tim_thread_release(self, state);
    end_site_in_full(site);
}
