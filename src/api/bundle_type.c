/* A bundle's type, read once. */
#include "api/bundle.h"

#include "base/log.h"
#include "components/switches.h"
#include "components/user_bundles.h"
#include "os/lock.h"
#include "record/recorder.h"
#include "settings/settings.h"

#define KNOWN_OPTIONS (2U * TIMEMORY_REPORT_AT_END - 1)
#define LARGEST_TYPE 4096

_Static_assert(TIM_MAX_COMPONENTS <= UINT8_MAX + 1, "a plan cannot hold a component's number");

static bool is_understood(const struct timemory_bundle_type *type)
{
    bool understood = type->size >= sizeof *type && type->size <= LARGEST_TYPE &&
                      !(type->options & ~(uint64_t) KNOWN_OPTIONS);
    for (size_t at = sizeof *type; understood && at < type->size; at++)
        understood = !((const char *) type)[at];
    if (!understood)
        tim_warn("a bundle's type has a size or options that this version does not know; "
                 "initialize it with TIMEMORY_BUNDLE_TYPE");
    return understood;
}

/* Types that are alike share a plan, so one that is made afresh for each bundle leaks nothing. */
static struct tim_bundle_plan *keep(const struct tim_bundle_plan *plan)
{
    static struct tim_labels plans; /* a note is the address of the plan with these bytes */

    size_t size = sizeof *plan + plan->count;
    tim_lock();
    struct tim_label *entry = tim_labels_add(&plans, (const char *) plan, size);
    void *kept = entry ? (void *) (uintptr_t) entry->note : NULL;
    if (entry && !kept && (kept = tim_arena_allocate(&plans.arena, size)))
        entry->note = (uintptr_t) memcpy(kept, plan, size);
    tim_unlock();
    return kept;
}

static TIM_COLD struct tim_bundle_plan *make_plan(const struct timemory_bundle_type *type)
{
    tim_recorder_start();
    union {
        struct tim_bundle_plan plan;
        char room[sizeof(struct tim_bundle_plan) + TIM_MAX_COMPONENTS];
    } draft;
    struct tim_bundle_plan *plan = memset(&draft, 0, sizeof draft);
    plan->tag_is_off = tim_tag_switch(type->tag);
    plan->options = type->options;
    plan->follows_thread = !type->components;
    struct tim_selection seen = { 0 };
    const char *list = type->components;
    for (struct tim_word word; tim_word_next(&list, &word);) {
        int number = tim_component_number(word);
        if (!tim_selection_has(&seen, number))
            plan->numbers[plan->count++] = (uint8_t) number;
        tim_selection_add(&seen, number);
    }
    return keep(plan);
}

struct tim_bundle_plan *tim_bundle_plan_of(struct timemory_bundle_type *type)
{
    static struct timemory_bundle_type default_type = TIMEMORY_BUNDLE_TYPE(NULL);

    type = type ? type : &default_type;
    if (type->size != sizeof *type && !is_understood(type))
        return NULL;
    struct tim_bundle_plan *plan = TIM_ACQUIRE(type->key);
    if (!plan && is_understood(type))
        TIM_PUBLISH(type->key, plan = make_plan(type));
    return plan;
}

void tim_bundle_plan_update(struct tim_thread *self, struct tim_bundle_plan *plan)
{
    if (TIM_LOAD(plan->fast) >> 32 == self->ready_state)
        return;
    struct tim_selection listed = { 0 };
    for (uint32_t i = 0; i < plan->count; i++) {
        const struct timemory_component *component = tim_component_at(plan->numbers[i]);
        if (component && !tim_component_prepare(component))
            tim_selection_add(&listed, plan->numbers[i]);
    }
    /* One that is switched off is still a member, which a bundle without a body must not have. */
    tim_user_bundles_expand(&listed);
    const struct tim_set *set = tim_lineup_resolve(tim_lineup_of(&listed), self->ready_state);
    bool fast = set && set->plain && !plan->options && !plan->follows_thread &&
                memcmp(&listed, &set->key.selection, sizeof listed) == 0 &&
                !tim_setting_flag(TIM_SETTING_DESTRUCTOR_REPORT);
    TIM_STORE(plan->fast, (uint64_t) self->ready_state << 32 | (fast ? set->id : TIM_NO_SET));
}
