/* Bundles that are begun and ended in one call each. */
#include "api/hot.h"

#include "api/bundle.h"

static TIM_NOINLINE void begin_bundle_in_full(struct timemory_bundle *bundle,
                                              struct timemory_bundle_type *type, const char *label)
{
    tim_core()->bundle_begin(bundle, type, label);
}

static TIM_NOINLINE void begin_bundle_unguessed(struct timemory_bundle *bundle,
                                                struct timemory_bundle_type *type,
                                                const char *label, uint64_t fast)
{
    struct tim_bundle *inside = (struct tim_bundle *) bundle;
    struct tim_thread *self = tim_local.self;
    struct tim_node *node =
        fast >> 32 == self->ready_state ? tim_hot_find(self, label, (uint32_t) fast) : NULL;
    bool opened = tim_hot_open_record(self, node, true, &inside->record);
    tim_thread_leave(self);
    if (TIM_LIKELY(opened))
        inside->label = node->label;
    else
        begin_bundle_in_full(bundle, type, label);
}

static TIM_NOINLINE void begin_running_bundle(struct timemory_bundle *bundle,
                                              struct timemory_bundle_type *type, const char *label,
                                              uint64_t fast)
{
    struct tim_bundle *inside = (struct tim_bundle *) bundle;
    struct tim_thread *self = tim_local.self;
    uint32_t state;
    if (TIM_UNLIKELY(!label || !self->can_inline || !(state = tim_thread_try_claim(self)))) {
        begin_bundle_in_full(bundle, type, label);
        return;
    }
    struct tim_node *node = tim_hot_guess(self, label, (uint32_t) fast);
    if (TIM_UNLIKELY(fast >> 32 != state ||
                     !tim_hot_open_record(self, node, false, &inside->record))) {
        begin_bundle_unguessed(bundle, type, label, fast);
        return;
    }
    inside->label = node->label;
    tim_thread_release(self, state);
}

void timemory_bundle_begin(struct timemory_bundle *bundle, struct timemory_bundle_type *type,
                           const char *label)
{
    struct tim_bundle_plan *plan = TIM_LIKELY(bundle && type) ? TIM_ACQUIRE(type->key) : NULL;
    if (TIM_UNLIKELY(!plan)) {
        begin_bundle_in_full(bundle, type, label);
        return;
    }
    *(struct tim_bundle *) bundle = (struct tim_bundle){ .plan = plan };
    if (!TIM_FIRST_IN_LINE(TIM_LOAD(tim_paused) | TIM_LOAD(*plan->tag_is_off)))
        begin_running_bundle(bundle, type, label, TIM_LOAD(plan->fast));
}

static TIM_NOINLINE void end_bundle_in_full(struct timemory_bundle *bundle)
{
    tim_core()->bundle_end(bundle);
}

void timemory_bundle_end(struct timemory_bundle *bundle)
{
    struct tim_bundle *inside = (struct tim_bundle *) bundle;
    if (TIM_UNLIKELY(!inside || inside->body)) {
        end_bundle_in_full(bundle);
        return;
    }
    if (TIM_FIRST_IN_LINE(!inside->label)) {
        inside->plan = NULL;
        return;
    }
    struct tim_thread *self = tim_local.self;
    uint32_t state = tim_thread_try_claim(self);
    if (TIM_LIKELY(state) && tim_hot_is_innermost_record(self, inside->record)) {
        inside->plan = NULL;
        inside->label = NULL;
        tim_hot_close_and_release(self, state, tim_cpu_counter());
        return;
    }
    if (state)
        tim_thread_release(self, state);
    end_bundle_in_full(bundle);
}
