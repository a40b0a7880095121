/* Pushing, popping and the eleven operations, on a bundle or one of its members. */
#include "api/bundle.h"

#include <errno.h>

#include "api/core.h"
#include "record/frames.h"
#include "record/lap.h"
#include "record/recorder.h"
#include "record/region.h"
#include "record/ticks.h"

#define SCOPE_OPTIONS (TIMEMORY_TREE_SCOPE | TIMEMORY_FLAT_SCOPE | TIMEMORY_TIMELINE_SCOPE)

/* An operation under way. `self` is NULL if the thread could not be claimed. */
struct request {
    struct tim_thread *self;
    struct tim_bundle_body *body;
    struct tim_instance *only;
    struct tim_arguments arguments;
};

static bool is_on(const struct tim_bundle_body *body)
{
    return !body->inert && !TIM_LOAD(tim_paused) && !TIM_LOAD(*body->plan->tag_is_off);
}

/* Tests every switch, and returns the set of the members that are on; NULL if none is. */
static struct tim_set *enable_members(const struct request *request)
{
    struct tim_bundle_body *body = request->body;
    if (!body->lineup)
        body->lineup = tim_lineup_of(&body->members);
    uint32_t generation = request->self ? request->self->ready_state : tim_recorder_generation();
    struct tim_set *set = is_on(body) ? tim_lineup_resolve(body->lineup, generation) : NULL;
    uint64_t options = body->plan->options;
    if (set && options & SCOPE_OPTIONS) {
        struct tim_set_key key = set->key;
        key.scope = (options & TIMEMORY_FLAT_SCOPE ? TIMEMORY_SCOPE_FLAT : 0) |
                    (options & TIMEMORY_TIMELINE_SCOPE ? TIMEMORY_SCOPE_TIMELINE : 0);
        set = tim_set_of(&key);
    }
    body->meter.scope = set ? set->key.scope : 0;
    for (struct tim_instance *member = body->meter.first; member; member = member->next) {
        member->enabled =
            set && tim_selection_has(&set->key.selection, member->shown.component->enumerator);
        member->shown.scope = body->meter.scope;
    }
    return set;
}

void tim_bundle_enable_members(struct tim_bundle_body *body)
{
    enable_members(&(struct request){ .body = body });
}

static void push(const struct request *request, struct tim_set *set, bool resets)
{
    struct tim_bundle_body *body = request->body;
    if (body->meter.pushed || !set || !body->label)
        return;
    for (struct tim_instance *member = body->meter.first; resets && member; member = member->next)
        tim_instance_reset(member);
    struct tim_name name = tim_name_of_label(body->label);
    struct tim_frame *frame =
        request->self ? tim_region_push(request->self, TIM_KIND_RECORD, &name, set) : NULL;
    if (!frame)
        return;
    body->owner = request->self;
    body->record = frame->key >> TIM_KEY_ID_SHIFT;
    tim_meter_attach(&body->meter, frame);
    if (frame->node && body->meter.running)
        tim_slot_open(frame->slot, frame->node, tim_ticks());
}

void tim_bundle_pop(struct tim_thread *self, struct tim_bundle_body *body, uint64_t now)
{
    struct tim_frame *frame =
        body->meter.pushed ? tim_frames_find_record(self, body->record) : NULL;
    if (frame)
        tim_region_close(self, frame, now);
}

static void start(const struct request *request)
{
    struct tim_set *set = enable_members(request);
    if (!(request->body->plan->options & TIMEMORY_EXPLICIT_PUSH) &&
        (!request->only || request->only->enabled))
        push(request, set, true);
    tim_meter_start(request->self, &request->body->meter, request->only, request->arguments);
}

static void stop(const struct request *request, uint64_t now)
{
    struct tim_bundle_body *body = request->body;
    bool may_pop = !request->only || request->only->shown.running;
    tim_meter_stop(request->self, &body->meter, request->only, request->arguments, now);
    if (may_pop && !body->meter.running && !(body->plan->options & TIMEMORY_EXPLICIT_POP))
        tim_bundle_pop(request->self, body, now);
}

static bool is_tracker(const struct tim_instance *member)
{
    return member->shown.component->flags & TIMEMORY_TRACKS_DATA;
}

static bool is_tracker_of(const struct tim_instance *member, struct tim_arguments arguments)
{
    return is_tracker(member) && member->shown.component->values[0].type == arguments.items[0].type;
}

/* A lap of its own. A push made for it is undone, and does not reset the other members. */
static void apply_as_lap(const struct request *request, struct tim_instance *tracker, int operation,
                         struct tim_set *set)
{
    struct tim_bundle_body *body = request->body;
    bool pushes = !body->meter.pushed && !body->meter.running &&
                  !(body->plan->options & TIMEMORY_EXPLICIT_PUSH);
    if (pushes)
        push(request, set, false);
    tim_meter_start(request->self, &body->meter, tracker, (struct tim_arguments){ 0 });
    tim_instance_apply(tracker, operation, request->arguments);
    uint64_t now = tim_ticks();
    tim_meter_stop(request->self, &body->meter, tracker, (struct tim_arguments){ 0 }, now);
    if (pushes)
        tim_bundle_pop(request->self, body, now);
}

static void apply_to_members(const struct request *request, int operation)
{
    bool only_reads = operation == TIMEMORY_GET || operation == TIMEMORY_RECORD;
    struct tim_set *set = only_reads ? NULL : enable_members(request);
    struct tim_arguments arguments = request->arguments;
    bool has_number = arguments.count > 0 && arguments.items[0].type <= TIMEMORY_TYPE_REAL;
    bool has_own_tracker = false;
    for (struct tim_instance *member = request->body->meter.first;
         member && has_number && !request->only; member = member->next)
        has_own_tracker |= is_tracker_of(member, arguments);

    for (struct tim_instance *member = request->body->meter.first; member; member = member->next) {
        /* A lap that has begun is finished, whatever has been switched off since. */
        if ((request->only && member != request->only) ||
            !(only_reads || member->enabled || member->shown.running) ||
            (has_own_tracker && is_tracker(member) && !is_tracker_of(member, arguments)))
            continue;
        if (is_tracker(member) && has_number && !member->shown.running &&
            (operation == TIMEMORY_STORE || operation == TIMEMORY_MARK_END))
            apply_as_lap(request, member, operation, set);
        else
            tim_instance_apply(member, operation, arguments);
    }
}

enum {
    PUSH = TIMEMORY_OPERATION_END,
    POP,
};

static void carry_out(struct tim_bundle_body *body, struct tim_instance *only, int operation,
                      struct tim_arguments arguments, uint64_t now)
{
    if (!body || tim_bundle_is_busy(body))
        return;
    int saved_errno = errno;
    struct request request = { tim_thread_enter(), body, only, arguments };
    if (tim_bundle_is_ours(request.self, body)) {
        body->is_operating = true;
        if (operation == TIMEMORY_START)
            start(&request);
        else if (operation == TIMEMORY_STOP)
            stop(&request, now);
        else if (operation == PUSH)
            push(&request, enable_members(&request), true);
        else if (operation == POP)
            tim_bundle_pop(request.self, body, now);
        else
            apply_to_members(&request, operation);
        body->is_operating = false;
    }
    if (request.self)
        tim_thread_leave(request.self);
    errno = saved_errno;
}

void tim_api_bundle_push(struct timemory_bundle *bundle)
{
    carry_out(tim_bundle_body(bundle), NULL, PUSH, (struct tim_arguments){ 0 }, 0);
}

void tim_api_bundle_pop(struct timemory_bundle *bundle)
{
    uint64_t now = tim_ticks();
    carry_out(tim_bundle_body(bundle), NULL, POP, (struct tim_arguments){ 0 }, now);
}

static bool is_operation(int operation)
{
    return operation >= 0 && operation < TIMEMORY_OPERATION_END;
}

void tim_api_bundle_apply(struct timemory_bundle *bundle, int operation,
                          const struct timemory_argument *arguments, size_t count)
{
    const struct tim_bundle *inside = (struct tim_bundle *) bundle;
    if (!inside || !is_operation(operation) || (!inside->body && !inside->label))
        return;
    uint64_t now = operation == TIMEMORY_STOP ? tim_ticks() : 0;
    carry_out(tim_bundle_body(bundle), NULL, operation,
              (struct tim_arguments){ arguments, arguments ? count : 0 }, now);
}

void tim_api_instance_apply(struct timemory_instance *member, int operation,
                            const struct timemory_argument *arguments, size_t count)
{
    if (!member || !is_operation(operation))
        return;
    struct tim_instance *instance = tim_instance_of(member);
    struct tim_arguments given = { arguments, arguments ? count : 0 };
    bool changes_state = operation == TIMEMORY_START || operation == TIMEMORY_STOP;
    /* Reading needs no thread. A secondary row, or an instance reached from a hook, is running as
     * part of a lap that is not the caller's to start or stop. */
    struct tim_bundle_body *body = (struct tim_bundle_body *) instance->meter;
    if (operation != TIMEMORY_GET && operation != TIMEMORY_RECORD && instance->level == 0 &&
        instance->meter->has_bundle && !tim_bundle_is_busy(body))
        carry_out(body, instance, operation, given, operation == TIMEMORY_STOP ? tim_ticks() : 0);
    else if (!changes_state)
        tim_instance_apply(instance, operation, given);
}
