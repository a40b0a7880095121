#include "intercept/open_calls.h"

#include <errno.h>

#include "base/map.h"
#include "intercept/call_cost.h"
#include "record/frames.h"
#include "record/recorder.h"
#include "record/region.h"
#include "record/stack.h"
#include "record/ticks.h"

#define CALLS_PER_BATCH 16
/* With coroutines, any number of calls may be open, and in no order. */
#define LONGEST_SEARCH 64
#define LEAST_LEFT_CALLS_TO_SWEEP 1024
#define MOST_SLEEPERS 32768

bool tim_calls_reserve(struct tim_thread *self)
{
    if (self->free_calls)
        return true;
    /* A conservative collector, such as Boehm's, searches static data, and so finds a pointer that
     * a caller had only in the register that we have put aside. */
    static struct tim_call first_batches[64][CALLS_PER_BATCH];
    static size_t batches;

    size_t batch = TIM_FETCH_ADD(batches, 1);
    struct tim_call *calls = batch < TIM_COUNT_OF(first_batches)
                                 ? first_batches[batch]
                                 : tim_allocate_forever(sizeof first_batches[0]);
    for (int i = 0; calls && i < CALLS_PER_BATCH; i++) {
        calls[i].owner = self;
        tim_calls_free(self, &calls[i]);
    }
    return calls != NULL;
}

static void end_measuring(struct tim_thread *self, struct tim_call *call, const uintptr_t *result,
                          uint64_t now)
{
    const struct tim_hook *hook = call->link->hook;
    if (hook->kind == TIM_HOOK_AROUND && hook->after) {
        hook->after(self, call, result);
    } else if (call->record_key != TIM_NO_RECORD) {
        struct tim_cost_mark mark = tim_cost_mark(self);
        struct tim_frame *frame =
            tim_frames_find_record(self, call->record_key >> TIM_KEY_ID_SHIFT);
        const struct tim_node *node = frame ? frame->node : NULL;
        if (frame)
            tim_cost_note_closing(self, call, &mark, node, tim_region_close(self, frame, now));
    }
}

static void unlist(struct tim_thread *self, const struct tim_call *call)
{
    struct tim_call **place = &self->open_calls;
    while (*place != call)
        place = &(*place)->outer;
    *place = call->outer;
}

void tim_calls_end(struct tim_thread *self, struct tim_call *call, const uintptr_t *result,
                   uint64_t now)
{
    while (call) {
        struct tim_call *tail_caller = call->tail_caller;
        unlist(self, call);
        end_measuring(self, call, result, now);
        tim_calls_free(self, call);
        call = tail_caller;
    }
}

/* A call that was left may be read by the unwinder yet, or belong to a coroutine that will return
 * through it. It is dead once a later call has had the same place on the stack, unless it is
 * asleep in a coroutine whose stack was copied away, as greenlet's are. */
static void sweep_left_calls(struct tim_thread *self)
{
    struct tim_map places = { 0 };
    uint32_t kept = 0;
    uint32_t sleepers = 0;
    for (struct tim_call **place = &self->left_calls; *place;) {
        struct tim_call *call = *place;
        uintptr_t stack = TIM_ACQUIRE(call->stack);
        bool is_latest = stack && !tim_map_get(&places, stack);
        if (is_latest)
            tim_map_add(&places, stack, 1);
        if (is_latest || (stack && call->may_return && sleepers++ < MOST_SLEEPERS)) {
            kept++;
            place = &call->outer;
            continue;
        }
        *place = call->outer;
        call->was_left = false;
        tim_calls_free(self, call);
    }
    tim_map_free(&places);
    self->left_calls_until_sweep = TIM_MAX(kept, LEAST_LEFT_CALLS_TO_SWEEP);
}

static void abandon(struct tim_thread *self, struct tim_call *call, bool may_return)
{
    uint64_t now = TIM_ACQUIRE(call->stack) ? tim_ticks() : call->ended_at;
    if (call->link->hook->kind == TIM_HOOK_COMPILED) {
        tim_calls_end(self, call, NULL, now);
        return;
    }
    unlist(self, call);
    end_measuring(self, call, NULL, now);
    tim_calls_end(self, call->tail_caller, NULL, now);
    call->tail_caller = NULL;
    call->was_left = true;
    call->may_return = may_return;
    if (self->left_calls_until_sweep == 0)
        sweep_left_calls(self);
    self->left_calls_until_sweep--;
    call->outer = self->left_calls;
    self->left_calls = call;
}

/* Ends the calls that have returned elsewhere, and one whose place on the stack is being used again
 * after a jump that we did not see. The calls that it had made go with it. */
static void end_dead_calls(struct tim_thread *self, uintptr_t stack, bool is_tail_call)
{
    struct tim_call *call = self->open_calls;
    for (int steps = 0; call && steps < LONGEST_SEARCH; steps++) {
        uintptr_t place = TIM_ACQUIRE(call->stack);
        if (place > stack || (place == stack && is_tail_call))
            return;
        if (place && place != stack) {
            call = call->outer;
            continue;
        }
        while (place && self->open_calls != call)
            abandon(self, self->open_calls, true);
        abandon(self, call, true);
        call = self->open_calls;
        steps = 0;
    }
}

void tim_calls_abandon(struct tim_thread *self, struct tim_call *call)
{
    abandon(self, call, true);
}

bool tim_calls_open_region(struct tim_thread *self, struct tim_call *call, struct tim_set *set)
{
    struct tim_link *link = call->link;
    const char *symbol = TIM_ACQUIRE(link->symbol);
    if (!set || !symbol || TIM_LOAD(tim_paused) || self->in_hook)
        return false;
    struct tim_cost_mark mark = tim_cost_mark(self);
    const struct tim_label *label = TIM_ACQUIRE(link->note);
    struct tim_name name = label ? tim_name_of_label(label) : tim_name_of(symbol);
    /* With a label, the inlined path takes over, and measures what the thread's markers do. */
    if (!label && set == tim_stack_set(self))
        TIM_PUBLISH(link->note, tim_name_intern(&name, TIM_NEED_ROWS));
    const struct tim_frame *frame = tim_region_open(self, TIM_KIND_RECORD, &name, set);
    if (!frame)
        return false;
    call->record_key = frame->key & ~(uint64_t) TIM_KEY_GENERAL;
    tim_cost_note_opening(self, call, &mark);
    return true;
}

bool tim_calls_begin(struct tim_thread *self, struct tim_call *call, const uintptr_t *arguments)
{
    const struct tim_hook *hook = call->link->hook;
    call->record_key = TIM_NO_RECORD;
    call->words[0] = 0;
    if (hook->before ? hook->before(self, call, arguments)
                     : hook->kind != TIM_HOOK_REGION ||
                           tim_calls_open_region(self, call, tim_stack_set(self)))
        return true;
    unlist(self, call);
    tim_calls_free(self, call);
    return false;
}

/* The register leads to `caller` until we return, so it is only emptied, and freed a turn later. */
static void shorten_tail_calls(struct tim_thread *self, struct tim_call *caller)
{
    if (caller->link->hook->kind != TIM_HOOK_REGION)
        return;
    end_measuring(self, caller, NULL, tim_ticks());
    caller->record_key = TIM_NO_RECORD;
    struct tim_call *earlier = caller->tail_caller;
    if (earlier->link->hook->kind == TIM_HOOK_REGION && earlier->record_key == TIM_NO_RECORD) {
        caller->tail_caller = earlier->tail_caller;
        unlist(self, earlier);
        tim_calls_free(self, earlier);
    }
}

static struct tim_call *begin_call(struct tim_thread *self, const struct tim_passage *passage)
{
    struct tim_call *caller = tim_calls_tail_caller(passage->stack, passage->saved_register);
    if (caller && (caller->owner != self || caller->was_left))
        return NULL;
    end_dead_calls(self, (uintptr_t) passage->stack, caller != NULL);
    if (!tim_calls_reserve(self))
        return NULL;
    struct tim_call *call =
        tim_calls_push(self, passage->link, passage->stack, passage->saved_register, caller);
    if (caller && caller->tail_calls == TIM_MOST_TAIL_CALLS)
        shorten_tail_calls(self, caller);
    call->tail_calls = TIM_MIN(call->tail_calls, TIM_MOST_TAIL_CALLS);
    return tim_calls_begin(self, call, passage->registers->arguments) ? call : NULL;
}

/* Where the library is linked into the program, finding errno is a call that can be wrapped. So
 * that is kept out of the function that suppresses the hooks. */
static TIM_NOINLINE void run_claimed(void (*work)(struct tim_thread *, void *), void *argument)
{
    int saved_errno = errno;
    struct tim_thread *self = tim_thread_enter_unless_ended();
    work(self, argument);
    if (self)
        tim_thread_leave(self);
    errno = saved_errno;
}

void tim_calls_run_unseen(void (*work)(struct tim_thread *, void *), void *argument)
{
    tim_hooks_suppressed++;
    run_claimed(work, argument);
    tim_hooks_suppressed--;
}

static void enter(struct tim_thread *self, void *argument)
{
    struct tim_passage *passage = argument;
    if (self)
        passage->call = begin_call(self, passage);
}

void tim_calls_enter(void *argument)
{
    tim_calls_run_unseen(enter, argument);
}

static void leave(struct tim_thread *self, void *argument)
{
    struct tim_passage *passage = argument;
    struct tim_call *call = passage->call;
    if (self == call->owner && !call->was_left)
        tim_calls_end(self, call, &passage->registers->result, call->ended_at);
    else
        TIM_PUBLISH(call->stack, 0);
}

/* A vfork child runs in its parent's memory, and returns first. While it does, the thread counts as
 * busy, so that nothing of the child's is taken for the parent's. */
static bool leaves_to_vfork_child(struct tim_passage *passage)
{
    struct tim_call *call = passage->call;
    if (call->link->hook->kind != TIM_HOOK_VFORK)
        return false;
    bool is_child = (int) passage->registers->result == 0;
    if (is_child) {
        call->words[0] = call->owner->state;
        call->owner->state = TIM_STATE_BUSY;
    } else if (call->words[0]) {
        tim_thread_release(call->owner, (uint32_t) call->words[0]);
    }
    return is_child;
}

void tim_calls_leave(void *argument)
{
    struct tim_passage *passage = argument;
    if (!tim_ticks_are_cycles) {
        tim_hooks_suppressed++;
        passage->call->ended_at = tim_ticks();
        tim_hooks_suppressed--;
    }
    if (!leaves_to_vfork_child(passage))
        tim_calls_run_unseen(leave, passage);
}

static void abandon_nearest(struct tim_thread *self, void *argument)
{
    uintptr_t stack = *(const uintptr_t *) argument;
    struct tim_call *nearest = NULL;
    struct tim_call *call = self ? self->open_calls : NULL;
    for (int steps = 0; call && steps < LONGEST_SEARCH; steps++, call = call->outer)
        if (TIM_LOAD(call->stack) > stack && call->link->hook->kind != TIM_HOOK_COMPILED &&
            (!nearest || TIM_LOAD(call->stack) < TIM_LOAD(nearest->stack)))
            nearest = call;
    if (nearest)
        abandon(self, nearest, false);
}

void tim_calls_note_unwinding(uintptr_t stack)
{
    if (tim_local.self->open_calls)
        tim_calls_run_unseen(abandon_nearest, &stack);
}

/* A jump downwards comes from another stack, such as that of a signal handler. */
static void abandon_between(struct tim_thread *self, void *argument)
{
    uintptr_t from = ((const uintptr_t *) argument)[0];
    uintptr_t to = ((const uintptr_t *) argument)[1];
    while (self && self->open_calls) {
        uintptr_t stack = TIM_LOAD(self->open_calls->stack);
        if (stack >= to && (to > from || stack < from))
            return;
        abandon(self, self->open_calls, false);
    }
}

void tim_calls_note_jump(uintptr_t from, uintptr_t to)
{
    if (tim_local.self->open_calls)
        tim_calls_run_unseen(abandon_between, (uintptr_t[]){ from, to });
}

static void end_thrown_out(struct tim_thread *self, void *argument)
{
    uintptr_t stack = *(const uintptr_t *) argument;
    for (struct tim_call *call; self && (call = self->open_calls) && call->stack < stack &&
                                call->link->hook->kind == TIM_HOOK_COMPILED;)
        abandon(self, call, false);
}

void tim_calls_note_catch(uintptr_t stack)
{
    if (tim_local.self->open_calls)
        tim_calls_run_unseen(end_thrown_out, &stack);
}
