/* A bundle's life and its members. */
#include "api/bundle.h"

#include <errno.h>

#include "api/core.h"
#include "base/log.h"
#include "components/heap.h"
#include "components/user_bundles.h"
#include "record/frames.h"
#include "record/recorder.h"
#include "record/stack.h"
#include "record/ticks.h"
#include "settings/settings.h"

static void add_component(struct tim_thread *self, struct tim_bundle_body *body, int number)
{
    const struct timemory_component *component = tim_component_at(number);
    struct tim_instance *member = component && !tim_component_prepare(component)
                                      ? tim_meter_add(self, &body->meter, component)
                                      : NULL;
    if (member) {
        member->is_unlisted = false;
        tim_selection_add(&body->members, component->enumerator);
        body->lineup = NULL;
    }
}

static void add_selection(struct tim_thread *self, struct tim_bundle_body *body,
                          struct tim_selection selection)
{
    tim_user_bundles_expand(&selection);
    for (int n = tim_selection_next(&selection, 0); n >= 0;
         n = tim_selection_next(&selection, n + 1))
        add_component(self, body, n);
}

static void add_number(struct tim_thread *self, struct tim_bundle_body *body, int number)
{
    struct tim_selection one = { 0 };
    tim_selection_add(&one, number);
    if (tim_is_user_bundle(tim_component_at(number)))
        add_selection(self, body, one);
    else
        add_component(self, body, number);
}

static void set_label(struct tim_bundle_body *body, struct tim_label *label)
{
    body->label = label;
    body->meter.label = label ? label->text : "";
    for (struct tim_instance *member = body->meter.first; member; member = member->next)
        member->shown.label = body->meter.label;
}

static struct tim_bundle_body *create_body(struct tim_bundle_plan *plan, struct tim_label *label)
{
    struct tim_bundle_body *body = tim_pool_take(sizeof *body);
    if (!body)
        return NULL;
    body->meter.has_bundle = true;
    body->meter.size = sizeof *body;
    body->plan = plan;
    body->inert = !label;
    set_label(body, label);
    return body;
}

static void add_unlisted(struct tim_thread *self, struct tim_bundle_body *body, int number)
{
    const struct timemory_component *component = tim_component_at(number);
    struct tim_instance *member = tim_meter_find(&body->meter, component)
                                      ? NULL
                                      : tim_meter_add(self, &body->meter, component);
    if (member)
        member->is_unlisted = true;
}

/* In a set, the clock stands for perfetto_trace. */
static void add_clock_of_tracer(struct tim_thread *self, struct tim_bundle_body *body)
{
    if (tim_selection_has(&body->members, TIMEMORY_PERFETTO_TRACE_idx))
        add_unlisted(self, body, TIMEMORY_WALL_CLOCK_idx);
}

static void add_planned(struct tim_thread *self, struct tim_bundle_body *body)
{
    for (uint32_t i = 0; i < body->plan->count; i++)
        add_number(self, body, body->plan->numbers[i]);
    const struct tim_lineup *current =
        self && body->plan->follows_thread ? tim_stack_top(self) : NULL;
    if (current)
        add_selection(self, body, current->selection);
    add_clock_of_tracer(self, body);
    if (self && tim_heap_joins_regions())
        add_unlisted(self, body, TIMEMORY_MEMORY_ALLOCATIONS_idx);
}

/* The inlined path began it as a record of the elapsed time, which only its own thread can find. */
static void adopt_record(struct tim_thread *self, struct tim_bundle *bundle)
{
    struct tim_bundle_body *body = bundle->body;
    struct tim_frame *frame = self ? tim_frames_find_record(self, bundle->record) : NULL;
    if (!frame || body->meter.pushed || body->meter.running)
        return;
    tim_frame_make_general(frame);
    body->owner = self;
    body->record = bundle->record;
    bundle->label = NULL;
    tim_meter_attach(&body->meter, frame);
    struct tim_instance *clock = body->meter.first;
    if (clock && frame->node) {
        clock->enabled = clock->shown.running = true;
        clock->start_tick = frame->slot->tick;
        body->meter.running = 1;
    }
}

static TIM_NOINLINE void complete(struct tim_bundle *bundle)
{
    int saved_errno = errno;
    struct tim_thread *self = tim_thread_enter();
    if (!bundle->body && (bundle->body = create_body(bundle->plan, bundle->label))) {
        /* The plan may name a user bundle, which may have grown since the record began. */
        if (bundle->label)
            add_component(self, bundle->body, TIMEMORY_WALL_CLOCK_idx);
        else
            add_planned(self, bundle->body);
    }
    if (bundle->body && bundle->label)
        adopt_record(self, bundle);
    if (self)
        tim_thread_leave(self);
    errno = saved_errno;
}

struct tim_bundle_body *tim_bundle_body(struct timemory_bundle *bundle)
{
    struct tim_bundle *inside = (struct tim_bundle *) bundle;
    if (!inside || !inside->plan)
        return NULL;
    if (!inside->body || inside->label)
        complete(inside);
    return inside->body;
}

bool tim_bundle_is_ours(const struct tim_thread *self, struct tim_bundle_body *body)
{
    if (!TIM_ACQUIRE(body->meter.pushed) || body->owner == self)
        return true;
    if (body->owner != tim_local.self || body->owner->state == TIM_STATE_BUSY ||
        !tim_recorder_is_closed())
        return false;
    /* Nothing looks at its frame again, but the program may still want to read the lap. */
    body->meter.node = NULL;
    TIM_STORE(body->meter.pushed, false);
    return true;
}

void tim_api_bundle_init(struct timemory_bundle *bundle, struct timemory_bundle_type *type,
                         const char *label)
{
    struct tim_bundle *inside = (struct tim_bundle *) bundle;
    if (!inside)
        return;
    *inside = (struct tim_bundle){ .plan = tim_bundle_plan_of(type) };
    if (!inside->plan || TIM_LOAD(tim_paused) || TIM_LOAD(*inside->plan->tag_is_off))
        return;
    int saved_errno = errno;
    struct tim_thread *self = tim_thread_enter();
    inside->body = create_body(inside->plan, tim_name_intern_or_overflow(label));
    if (inside->body)
        add_planned(self, inside->body);
    if (self) {
        tim_bundle_plan_update(self, inside->plan);
        tim_thread_leave(self);
    }
    errno = saved_errno;
}

void tim_api_bundle_begin(struct timemory_bundle *bundle, struct timemory_bundle_type *type,
                          const char *label)
{
    tim_api_bundle_init(bundle, type, label);
    if (bundle && ((struct tim_bundle *) bundle)->body)
        tim_api_bundle_apply(bundle, TIMEMORY_START, NULL, 0);
}

static void release_body(struct tim_thread *self, struct tim_bundle_body *body, bool is_end,
                         uint64_t now)
{
    if (!tim_bundle_is_ours(self, body) && TIM_EXCHANGE(body->meter.pushed, false)) {
        tim_warn("a bundle was destroyed outside the thread that pushed it; its row stays open "
                 "until that thread ends");
        return;
    }
    tim_bundle_pop(self, body, now);
    tim_meter_stop(self, &body->meter, NULL, (struct tim_arguments){ 0 }, now);
    if (is_end && !body->inert &&
        (body->plan->options & TIMEMORY_REPORT_AT_END ||
         tim_setting_flag(TIM_SETTING_DESTRUCTOR_REPORT)))
        tim_bundle_print(body);
    tim_meter_destroy(&body->meter);
}

static void release(struct timemory_bundle *bundle, bool is_end, uint64_t now)
{
    struct tim_bundle *inside = (struct tim_bundle *) bundle;
    if (!inside)
        return;
    struct tim_bundle_body *body = inside->body;
    if (inside->label)
        tim_api_end_record_at(inside->record, 0, now);
    if (!body) {
        *inside = (struct tim_bundle){ 0 };
        return;
    }

    int saved_errno = errno;
    struct tim_thread *self = tim_thread_enter();
    if (self || !tim_bundle_is_busy(body)) { /* or one of its own hooks is asking */
        *inside = (struct tim_bundle){ 0 };
        release_body(self, body, is_end, now);
    }
    if (self)
        tim_thread_leave(self);
    errno = saved_errno;
}

void tim_api_bundle_destroy(struct timemory_bundle *bundle)
{
    release(bundle, false, tim_ticks());
}

void tim_bundle_destroy_at(struct timemory_bundle *bundle, uint64_t tick)
{
    release(bundle, false, tick);
}

void tim_api_bundle_end(struct timemory_bundle *bundle)
{
    release(bundle, true, tim_ticks());
}

void tim_api_bundle_add(struct timemory_bundle *bundle, const char *components)
{
    struct tim_bundle_body *body = tim_bundle_body(bundle);
    if (!body)
        return;
    int saved_errno = errno;
    struct tim_thread *self = tim_thread_enter();
    if (tim_bundle_is_ours(self, body)) {
        for (struct tim_word word; tim_word_next(&components, &word);)
            add_number(self, body, tim_component_number(word));
        add_clock_of_tracer(self, body);
    }
    if (self)
        tim_thread_leave(self);
    errno = saved_errno;
}

void tim_api_bundle_relabel(struct timemory_bundle *bundle, const char *label)
{
    struct tim_bundle_body *body = tim_bundle_body(bundle);
    if (body)
        set_label(body, tim_name_intern_or_overflow(label));
}

void tim_api_bundle_reset(struct timemory_bundle *bundle)
{
    struct tim_bundle_body *body = tim_bundle_body(bundle);
    for (struct tim_instance *member = body ? body->meter.first : NULL; member;
         member = member->next)
        tim_instance_reset(member);
}

struct timemory_instance *tim_api_bundle_member(struct timemory_bundle *bundle, const char *name)
{
    struct tim_bundle_body *body = tim_bundle_body(bundle);
    return body ? (struct timemory_instance *) tim_meter_find(&body->meter,
                                                              tim_component_named(name))
                : NULL;
}

struct timemory_instance *tim_api_bundle_next(struct timemory_bundle *bundle,
                                              const struct timemory_instance *previous)
{
    struct tim_bundle_body *body = tim_bundle_body(bundle);
    struct tim_instance *next = !body      ? NULL
                                : previous ? tim_instance_of(previous)->next
                                           : body->meter.first;
    while (next && next->is_unlisted)
        next = next->next;
    return (struct timemory_instance *) next;
}

void tim_api_bundle_combine(struct timemory_bundle *bundle, struct timemory_bundle *other, int sign)
{
    struct tim_bundle_body *into = tim_bundle_body(bundle);
    struct tim_bundle_body *from = tim_bundle_body(other);
    for (struct tim_instance *member = into && from ? into->meter.first : NULL; member;
         member = member->next) {
        struct tim_instance *match = tim_meter_find(&from->meter, member->shown.component);
        if (!match)
            continue;
        if (member->shown.component->flags & TIMEMORY_TOTAL_AT_GET) {
            tim_api_instance_apply(&member->shown, TIMEMORY_GET, NULL, 0);
            tim_api_instance_apply(&match->shown, TIMEMORY_GET, NULL, 0);
        }
        tim_instance_combine(member, match, sign < 0 ? -1 : 1);
    }
}
