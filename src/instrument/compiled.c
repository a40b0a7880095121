/* An exit hook may be skipped, or come without its entry. So a call keeps the stack pointer of its
 * function, which functions inlined into that share, the place of its hook and its call site. */
#include "instrument/compiled.h"

#include <signal.h>

#include "instrument/function.h"
#include "intercept/call_cost.h"
#include "intercept/fast_call.h"
#include "os/syscall.h"
#include "record/recorder.h"
#include "record/ticks.h"

#define LONGEST_SEARCH 64
/* Less than a guard page, so that the search stays on one stack. */
#define LARGEST_SEARCHED_FRAME 4000
#define DEEPEST_CHECK 4096
/* A prime, so that each function of a loop has its turn. */
#define IDLE_HOOKS_PER_REMOVAL 1021
#define CALLERS_STACK() ((uintptr_t) __builtin_dwarf_cfa())

struct event {
    void *address;
    uintptr_t call_site;
    uintptr_t stack;
    void *hook_return;
    uint64_t now;
};

TIM_INLINE bool is_compiled(const struct tim_call *call)
{
    return call->link->hook->kind == TIM_HOOK_COMPILED;
}

#define READS_STACK __attribute__((no_sanitize("address", "thread")))

/* Searching from the top finds a direct caller's at once. */
static READS_STACK bool has_return_address(uintptr_t low, uintptr_t high, uintptr_t call_site)
{
    for (const uintptr_t *word = (const uintptr_t *) high; word-- > (const uintptr_t *) low;)
        if (tim_cpu_plain_address(*word) == call_site)
            return true;
    return false;
}

/* Whether a function that is entered now can have been called from this one, or be inlined into it.
 * A call that was left unseen may lie inside the new function's frame, below its return address. */
TIM_INLINE bool can_enclose(const struct tim_call *call, uintptr_t stack, uintptr_t call_site,
                            const void *hook_return)
{
    uintptr_t own = TIM_LOAD(call->stack);
    if (TIM_UNLIKELY(own <= stack))
        return own == stack && call->saved_register == call_site &&
               call->return_address != hook_return;
    return own - stack > LARGEST_SEARCHED_FRAME || has_return_address(stack, own, call_site) ||
           call->saved_register == call_site || !is_compiled(call);
}

TIM_INLINE struct tim_call *push(struct tim_thread *self, struct tim_function *function,
                                 uintptr_t call_site, uintptr_t stack, void *hook_return)
{
    struct tim_call *call = self->free_calls;
    self->free_calls = call->outer;
    call->return_address = hook_return;
    call->saved_register = call_site;
    call->link = &function->link;
    call->stack = stack;
    call->outer = self->open_calls;
    call->tail_caller = NULL;
    self->open_calls = call;
    return call;
}

TIM_INLINE bool is_call_of(const struct tim_call *call, const void *address, uintptr_t call_site)
{
    /* The link of a wrapped call is in no function, but the register is not its call site. */
    return call->saved_register == call_site && is_compiled(call) &&
           tim_function_of(call->link)->address == address;
}

static bool is_on_signal_stack(void)
{
    stack_t stack = { 0 };
    return TIM_SYSCALL(sigaltstack, NULL, &stack) == 0 && stack.ss_flags & SS_ONSTACK;
}

static void enter(struct tim_thread *self, void *argument)
{
    const struct event *event = argument;
    struct tim_function *function = self ? tim_function_of_hook(event->address) : NULL;
    if (!function || TIM_LOAD(function->link.is_off))
        return;
    for (struct tim_call *call;
         (call = self->open_calls) &&
         !can_enclose(call, event->stack, event->call_site, event->hook_return) &&
         (is_compiled(call) || !TIM_LOAD(call->stack)) &&
         (call->stack == event->stack || !is_on_signal_stack());)
        tim_calls_abandon(self, call);
    if (tim_calls_reserve(self))
        tim_calls_begin(
            self, push(self, function, event->call_site, event->stack, event->hook_return), NULL);
}

static TIM_NOINLINE void enter_in_full(void *address, void *call_site, uintptr_t stack,
                                       void *hook_return)
{
    if (tim_local.self->state != TIM_STATE_BUSY)
        tim_calls_run_unseen(
            enter, &(struct event){ address, (uintptr_t) call_site, stack, hook_return, 0 });
}

/* It reads the lists of other threads as they change; their entries are never freed. */
__attribute__((no_sanitize("thread"))) static bool may_be_open(const struct tim_function *function)
{
    for (const volatile struct tim_thread *thread = tim_threads_newest(); thread;
         thread = thread->older) {
        uint64_t key = thread->next_key;
        const volatile struct tim_call *first = thread->open_calls, *call = first;
        for (int steps = 0; call && call->link != &function->link && steps < DEEPEST_CHECK; steps++)
            call = call->outer;
        if (thread->epoch == tim_local.self->epoch &&
            (call || first != thread->open_calls || key != thread->next_key))
            return true;
    }
    return false;
}

/* A call that is still open needs its exit hook. */
static TIM_NOINLINE void remove_hooks(const struct tim_function *function, void *hook_return)
{
    void (*remove)(void *, void *) = TIM_LOAD(function->remove);
    if (remove && !may_be_open(function))
        remove(function->context, hook_return);
}

/* A stale thread may be a read-only stand-in, or have its parent process's tree. */
TIM_INLINE void pass_idle_hook(const struct tim_function *function, void *hook_return)
{
    struct tim_thread *self = tim_local.self;
    if (self->state != TIM_LOAD(*self->generation))
        return;
    if (self->tree)
        self->tree->slow_ticks += TIM_LOAD(tim_idle_hook_ticks);
    if (TIM_UNLIKELY(++self->idle_hooks == IDLE_HOOKS_PER_REMOVAL)) {
        self->idle_hooks = 0;
        remove_hooks(function, hook_return);
    }
}

TIM_INLINE bool enter_inlined(struct tim_function *function, void *call_site, uintptr_t stack,
                              void *hook_return, bool searches)
{
    struct tim_thread *self = tim_local.self;
    uint32_t state = tim_thread_try_claim(self);
    if (TIM_UNLIKELY(!state))
        return false;
    const struct tim_call *outer = self->open_calls;
    bool is_open = (!outer || can_enclose(outer, stack, (uintptr_t) call_site, hook_return)) &&
                   tim_fast_call_open(self, &function->link, searches);
    if (TIM_LIKELY(is_open))
        push(self, function, (uintptr_t) call_site, stack, hook_return);
    tim_thread_release(self, state);
    return is_open;
}

/* Apart, since the searches need registers that the usual case would have to save. */
static TIM_NOINLINE void enter_unguessed(void *address, void *call_site, uintptr_t stack,
                                         void *hook_return)
{
    struct tim_function *function = tim_function_at(address);
    if (function && TIM_LOAD(function->link.is_off))
        pass_idle_hook(function, hook_return);
    else if (TIM_UNLIKELY(!function ||
                          !enter_inlined(function, call_site, stack, hook_return, true)))
        enter_in_full(address, call_site, stack, hook_return);
}

void tim_compiled_enter(void *address, void *call_site)
{
    if (TIM_UNLIKELY(TIM_LOAD(tim_paused)) || tim_fast_call_is_ours())
        return;
    struct tim_function *function = tim_table_first(&tim_functions, tim_hash_address(address));
    bool is_found = TIM_LIKELY(function && function->address == address);
    if (is_found && TIM_UNLIKELY(TIM_LOAD(function->link.is_off)))
        pass_idle_hook(function, __builtin_return_address(0));
    else if (TIM_UNLIKELY(!is_found || !enter_inlined(function, call_site, CALLERS_STACK(),
                                                      __builtin_return_address(0), false)))
        enter_unguessed(address, call_site, CALLERS_STACK(), __builtin_return_address(0));
}

static void leave(struct tim_thread *self, void *argument)
{
    const struct event *event = argument;
    struct tim_call *call = self ? self->open_calls : NULL;
    for (int steps = 0; call && !is_call_of(call, event->address, event->call_site); steps++)
        call = steps < LONGEST_SEARCH ? call->outer : NULL;
    if (!call)
        return;
    /* What it called and never saw end: left by a jump, or suspended in a coroutine. */
    for (struct tim_call *inner = self->open_calls, *outer; inner != call; inner = outer) {
        outer = inner->outer;
        if (is_compiled(inner))
            tim_calls_end(self, inner, NULL, event->now);
    }
    tim_calls_end(self, call, NULL, event->now);
}

static TIM_NOINLINE void leave_in_full(void *address, void *call_site, uint64_t now)
{
    tim_hooks_suppressed++;
    now = now && tim_ticks_are_cycles ? now : tim_ticks();
    tim_hooks_suppressed--;
    tim_calls_run_unseen(leave, &(struct event){ address, (uintptr_t) call_site, .now = now });
}

/* Mostly the function was switched off or paused at its entry. */
static TIM_NOINLINE void leave_unmatched(void *address, void *call_site, uintptr_t stack)
{
    const struct tim_thread *self = tim_local.self;
    const struct tim_function *function = tim_function_at(address);
    if (!function || self->state == TIM_STATE_BUSY || tim_fast_call_is_ours())
        return;
    const struct tim_call *call = self->open_calls;
    bool is_deeper = !call || stack < TIM_LOAD(call->stack);
    if (!TIM_LOAD(function->link.is_off) && (!is_deeper || (call && !TIM_LOAD(tim_paused))))
        leave_in_full(address, call_site, 0);
}

void tim_compiled_exit(void *address, void *call_site)
{
    struct tim_thread *self = tim_local.self;
    struct tim_call *call = self->open_calls;
    if (TIM_UNLIKELY(!call || !is_call_of(call, address, (uintptr_t) call_site))) {
        leave_unmatched(address, call_site, CALLERS_STACK());
        return;
    }
    uint64_t now = tim_cpu_counter();
    uint32_t state = tim_thread_try_claim(self);
    if (TIM_LIKELY(state)) {
        bool is_closed =
            TIM_LIKELY(call == self->open_calls) && tim_fast_call_close(self, call, now);
        tim_thread_release(self, state);
        if (TIM_LIKELY(is_closed))
            return;
    }
    if (self->state != TIM_STATE_BUSY)
        leave_in_full(address, call_site, now);
}

bool tim_compiled_take_hooks(void)
{
    static const struct tim_hook hooks[] = {
        { .symbol = "__cyg_profile_func_enter",
          .kind = TIM_HOOK_INTEGERS,
          .priority = TIM_PRIORITY_ENGINE,
          .function = (void (*)(void)) tim_compiled_enter },
        { .symbol = "__cyg_profile_func_exit",
          .kind = TIM_HOOK_INTEGERS,
          .priority = TIM_PRIORITY_ENGINE,
          .function = (void (*)(void)) tim_compiled_exit },
    };
    return tim_hooks_add(&hooks[0]) && tim_hooks_add(&hooks[1]) && tim_hooks_apply();
}

static void *begin_catch(void *exception, uintptr_t second, uintptr_t third, uintptr_t fourth,
                         uintptr_t fifth, struct tim_link *link)
{
    (void) second, (void) third, (void) fourth, (void) fifth;
    tim_calls_note_catch(CALLERS_STACK());
    void *(*original)(void *) = tim_link_original(link);
    return original(exception);
}

void tim_compiled_add_catch_hook(void)
{
    /* Above a wrapper of it, so that the caller is the function that catches. */
    static const struct tim_hook hook = { .symbol = "__cxa_begin_catch",
                                          .kind = TIM_HOOK_INTEGERS,
                                          .priority = INT32_MAX,
                                          .function = (void (*)(void)) begin_catch };
    tim_hooks_add(&hook);
}
