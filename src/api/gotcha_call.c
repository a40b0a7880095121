/* One call through a typed wrapper. */
#include "api/gotcha.h"

#include <errno.h>

#include "api/bundle.h"
#include "api/core.h"
#include "intercept/typed_calls.h"
#include "record/recorder.h"

#define INTERCEPTS (TIMEMORY_GOTCHA_READY | TIMEMORY_GOTCHA_ACTIVE)
#define NEARBY_ON_STACK (1U << 20)

/* What a call has to undo. */
enum duty {
    END_BUNDLE = 1 << 0,
    UNMUTE = 1 << 1,
    END_REPLACEMENT = 1 << 2,
    END_WRAPPING = 1 << 3,
};

struct __attribute__((may_alias)) call_notes {
    struct tim_gotcha_slot *slot;
    const struct tim_gotcha_slot *outer_muter;
    uint32_t duties;
    uint32_t depth; /* among the thread's replacements, or its wrapped calls */
};

_Static_assert(sizeof(struct call_notes) <= sizeof((struct timemory_gotcha_call){ 0 }.opaque),
               "a call has grown");

static struct call_notes *notes_of(struct timemory_gotcha_call *call)
{
    return (struct call_notes *) call->opaque;
}

struct tim_own_calls tim_own_calls_begin(void)
{
    tim_api_gotcha_suppress(true);
    return (struct tim_own_calls){ errno };
}

void tim_own_calls_end(struct tim_own_calls calls)
{
    errno = calls.error;
    tim_api_gotcha_suppress(false);
}

void tim_api_gotcha_suppress(bool on)
{
    if (on)
        tim_hooks_suppressed++;
    else if (tim_hooks_suppressed > 0)
        tim_hooks_suppressed--;
}

bool tim_gotcha_is_suppressed(void)
{
    return tim_hooks_suppressed || tim_typed_guards.muter;
}

static bool enter_replacement(struct timemory_gotcha_call *call, const struct tim_gotcha_slot *slot)
{
    if (tim_recorder_is_closed())
        return false;
    uint32_t stack = (uint32_t) (uintptr_t) call;
    uint32_t count = tim_typed_guards.replacements;
    /* Those that began no higher up this stack were left unseen. One far away is on another. */
    while (count > 0 && stack - tim_typed_guards.running[count - 1].stack < NEARBY_ON_STACK)
        count--;
    for (uint32_t i = 0; i < count; i++)
        if (tim_typed_guards.running[i].slot == slot->number)
            return false;
    if (count == TIM_MOST_NESTED_REPLACEMENTS)
        return false;
    /* Twice, since a signal handler's replacement may take the entry in between. */
    struct tim_replacement mine = { slot->number, stack };
    tim_typed_guards.running[count] = mine;
    tim_typed_guards.replacements = count + 1;
    TIM_SIGNAL_FENCE();
    tim_typed_guards.running[count] = mine;
    notes_of(call)->depth = count;
    notes_of(call)->duties = END_REPLACEMENT;
    return true;
}

/* Whether the call is the muter's own, on its way down through the sets on that symbol. */
static bool comes_after(const struct tim_gotcha_slot *slot, const struct tim_gotcha_slot *muter)
{
    return slot->hook.symbol == muter->hook.symbol &&
           (slot->hook.priority != muter->hook.priority ? slot->hook.priority < muter->hook.priority
                                                        : slot->number < muter->number);
}

/* Such a bundle has no use for arguments. True only on a thread that records. */
static bool is_clock_alone(const struct tim_thread *self, const struct tim_gotcha *set)
{
    const struct tim_bundle_plan *plan = TIM_ACQUIRE(set->type.key);
    uint64_t fast = plan ? TIM_LOAD(plan->fast) : 0;
    return fast >> 32 == self->state && self->state != TIM_STATE_STALE &&
           (uint32_t) fast != TIM_NO_SET;
}

static TIM_NOINLINE bool attach_thread(void)
{
    struct tim_thread *self = tim_thread_enter_unless_ended();
    if (self)
        tim_thread_leave(self);
    return self != NULL;
}

static bool enter_wrapper(struct timemory_gotcha_call *call, struct tim_gotcha_slot *slot)
{
    bool is_plain = is_clock_alone(tim_local.self, slot->set);
    if (!is_plain && !attach_thread())
        return false;
    struct call_notes *notes = notes_of(call);
    notes->slot = slot;
    notes->depth = tim_typed_calls_push(tim_local.self, (uintptr_t) call, slot->label);
    notes->duties = END_WRAPPING | (is_plain ? END_BUNDLE : 0);
    notes->outer_muter = tim_typed_guards.muter;
    if (notes->outer_muter || slot->suppresses) {
        notes->duties |= UNMUTE;
        if (!notes->outer_muter)
            tim_typed_guards.muter_stack = (uint32_t) (uintptr_t) call;
        tim_typed_guards.muter = slot;
    }
    if (is_plain)
        timemory_bundle_begin(&call->bundle, &slot->set->type, slot->label);
    return !is_plain;
}

bool tim_api_gotcha_enter(struct timemory_gotcha_call *call, struct timemory_gotcha_slot *shown)
{
    struct tim_gotcha_slot *slot = TIM_ACQUIRE(shown->key);
    unsigned state = slot ? TIM_ACQUIRE(slot->state) : 0;
    const struct tim_link *link = slot ? tim_link_take(&slot->hook) : NULL;
    void *original = TIM_LIKELY(link) ? tim_link_original(link) : state ? slot->definition : NULL;
    *call = (struct timemory_gotcha_call){ .original = (void (*)(void)) original };
    if ((state & INTERCEPTS) != INTERCEPTS)
        return false;
    call->symbol = slot->hook.symbol;
    call->label = slot->label;
    if (slot->replaces)
        return enter_replacement(call, slot);

    const struct tim_gotcha_slot *muter = tim_typed_guards.muter;
    if (tim_hooks_suppressed || TIM_LOAD(tim_paused) || tim_local.self->state == TIM_STATE_BUSY ||
        (muter && !comes_after(slot, muter)))
        return false;
    tim_hooks_suppressed++;
    bool wants_audits = enter_wrapper(call, slot);
    tim_hooks_suppressed--;
    return wants_audits;
}

void tim_api_gotcha_audit(struct timemory_gotcha_call *call, enum timemory_audit direction,
                          const struct timemory_argument *values, size_t count)
{
    struct call_notes *notes = notes_of(call);
    if (!notes->slot)
        return;
    count = values ? TIM_MIN(count, TIMEMORY_AUDIT_MAX_VALUES) : 0;
    struct timemory_argument shown[TIMEMORY_AUDIT_VALUES_AT + TIMEMORY_AUDIT_MAX_VALUES];
    shown[0] = timemory_integer(direction);
    shown[1] = timemory_text(call->symbol);
    shown[2] = timemory_text(call->label);
    for (size_t i = 0; i < count; i++)
        shown[TIMEMORY_AUDIT_VALUES_AT + i] = values[i];

    struct tim_own_calls calls = tim_own_calls_begin();
    if (direction == TIMEMORY_AUDIT_INCOMING && !(notes->duties & END_BUNDLE)) {
        notes->duties |= END_BUNDLE;
        tim_api_bundle_init(&call->bundle, &notes->slot->set->type, call->label);
        tim_api_bundle_apply(&call->bundle, TIMEMORY_CONSTRUCT, values, count);
        tim_api_bundle_apply(&call->bundle, TIMEMORY_START, NULL, 0);
    }
    tim_api_bundle_apply(&call->bundle, TIMEMORY_AUDIT, shown, TIMEMORY_AUDIT_VALUES_AT + count);
    tim_own_calls_end(calls);
}

void tim_api_gotcha_leave(struct timemory_gotcha_call *call)
{
    const struct call_notes *notes = notes_of(call);
    if (notes->duties & END_BUNDLE) {
        tim_hooks_suppressed++;
        timemory_bundle_end(&call->bundle);
        tim_hooks_suppressed--;
    }
    if (notes->duties & END_WRAPPING)
        tim_typed_calls_pop(tim_local.self, (uintptr_t) call, notes->depth);
    if (notes->duties & UNMUTE)
        tim_typed_guards.muter = notes->outer_muter;
    if (notes->duties & END_REPLACEMENT)
        tim_typed_guards.replacements = notes->depth;
}
