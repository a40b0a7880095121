#include "sample/blocked.h"

#include <errno.h>

#include "base/hash.h"
#include "base/log.h"
#include "intercept/scan.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/fork.h"

#include "os/own_calls.h"
#include "os/pages.h"
#include "os/process.h"
#include "record/parent.h"
#include "record/proxy.h"
#include "record/recorder.h"
#include "sample/sample.h"
#include "sample/stack_path.h"
#include "sample/thread_state.h"

#define SHORTEST_NAP_NS (TIM_NS_PER_SECOND / 200)
#define LONGEST_NAP_NS (TIM_NS_PER_SECOND / 4)
/* With many threads the looks become rarer, so that they take a twentieth of a processor. */
#define NAP_PER_WORK 19
#define COPY_SIZE ((size_t) 256 << 10)

/* What the helper remembers of a thread. */
struct tim_watch {
    uint32_t serial;
    int64_t looked_ns;
    int64_t cpu_ns; /* while its CPU clock stays here, it is blocked at `path`; -1 if it runs */
    struct tim_stack_path path;
};

static bool is_watched;
static bool can_hold_objects;
static unsigned char *copy;

void tim_blocked_watch(bool is_on)
{
    TIM_STORE(is_watched, is_on);
}

bool tim_blocked_is_watched(void)
{
    return TIM_LOAD(is_watched);
}

struct walk {
    struct tim_stack_path *path;
    struct tim_unwinder unwinder;
};

static void walk_copy(void *argument)
{
    struct walk *walk = argument;
    tim_stack_path_walk(walk->path, &walk->unwinder);
}

enum finding {
    FOUND_RUNNING,
    FOUND_BLOCKED,
    FOUND_ENDED
};

static enum finding find_stack(struct tim_watch *watch, pid_t id)
{
    clockid_t clock = tim_thread_clock(id, TIM_CLOCK_EXACT);
    int64_t cpu_ns = tim_clock_ns(clock);
    if (cpu_ns == watch->cpu_ns)
        return FOUND_BLOCKED;
    watch->cpu_ns = -1;
    if (cpu_ns != tim_clock_ns(clock))
        return FOUND_RUNNING;
    struct tim_thread_state state = tim_thread_state_of(id);
    tim_sample_write_off(state.reader_cpu_ns);
    if (state.kind == TIM_THREAD_RUNNING)
        return FOUND_RUNNING;
    if (state.kind == TIM_THREAD_BLOCKED ? !state.stack : !cpu_ns)
        return FOUND_ENDED;

    if (state.kind == TIM_THREAD_UNKNOWN) {
        watch->path.outermost = &tim_remarks[TIM_REMARK_INCOMPLETE];
        watch->path.length = 1;
    } else {
        size_t size = tim_memory_copy(copy, state.stack, COPY_SIZE);
        if (cpu_ns != tim_clock_ns(clock))
            return FOUND_RUNNING; /* the copy may be of two different stacks */
        struct walk walk = { .path = &watch->path };
        tim_unwind_from_copy(&walk.unwinder, state.instruction, state.stack, copy, size);
        /* The thread may wake and unload a library whose tables are being read. */
        if (can_hold_objects)
            tim_scan_hold_objects(walk_copy, &walk);
        else
            walk_copy(&walk);
    }
    watch->cpu_ns = cpu_ns;
    return FOUND_BLOCKED;
}

static void charge_blocked(const struct tim_stack_path *path, struct tim_thread *recorder,
                           struct tim_node *place, int64_t ns)
{
    /* A thread that has no tree has its rows in ours. */
    struct tim_thread *self =
        recorder ? tim_proxy_in(&recorder->proxy, recorder) : tim_thread_enter();
    if (!self)
        return;
    place = recorder ? place : tim_parent_current_place(self);
    tim_charge_time(
        self, tim_charge_row_under(self, &tim_wall_charger, place, path->outermost, path->length),
        ns);
    if (!recorder)
        tim_thread_leave(self);
}

static void look_at(struct tim_sampled_thread *thread, pid_t id)
{
    if (!thread->watch && !(thread->watch = tim_allocate_forever(sizeof *thread->watch)))
        return;
    struct tim_watch *watch = thread->watch;
    uint32_t serial = TIM_LOAD(thread->serial);
    if (watch->serial != serial) {
        watch->serial = serial;
        watch->looked_ns = TIM_LOAD(thread->began_ns);
        watch->cpu_ns = -1;
    }
    int64_t ns = tim_clock_ns(CLOCK_MONOTONIC) - watch->looked_ns;
    watch->looked_ns += ns;
    if (TIM_LOAD(tim_paused) || ns <= 0)
        return;
    /* Before the stack, which is dropped if the thread has run since. */
    struct tim_thread *recorder = TIM_ACQUIRE(thread->recorder);
    struct tim_node *place = recorder ? tim_parent_place_of(recorder) : NULL;
    enum finding finding =
        !recorder && tim_is_helper_thread(id) ? FOUND_ENDED : find_stack(watch, id);
    if (finding == FOUND_BLOCKED)
        charge_blocked(&watch->path, recorder, place, ns);
    else if (finding == FOUND_RUNNING)
        TIM_FETCH_ADD(thread->wall_owed_ns, ns);
    else
        tim_sampled_forget(thread, serial);
}

/* Uneven, so that it keeps step with no loop of the program's. */
static int64_t choose_nap(int64_t work_ns)
{
    int64_t period_ns = TIM_LOAD(tim_sample_period_ns);
    int64_t ns = TIM_MAX(TIM_MAX(period_ns, SHORTEST_NAP_NS), NAP_PER_WORK * work_ns);
    ns = TIM_MIN(ns, LONGEST_NAP_NS);
    return ns / 2 + (int64_t) (tim_hash_pair((uint64_t) work_ns, 0) % (uint64_t) ns);
}

static void warn_about_helper(int error)
{
    tim_warn("cannot start a thread to sample by elapsed time: %s", tim_error_text(error));
}

/* A program whose main thread called pthread_exit ends with its last thread. */
static bool is_needed(int64_t now)
{
    static int64_t checked_ns;

    if (now - checked_ns < LONGEST_NAP_NS)
        return !tim_recorder_is_closed();
    checked_ns = now;
    int last = tim_is_last_thread();
    if (last < 0)
        tim_warn("cannot read /proc to sample by elapsed time: %s", tim_error_text(last));
    return !last;
}

static void *watch_threads(void *unused)
{
    tim_hooks_suppressed++;
    int result = tim_thread_states_open();
    if (result < 0)
        warn_about_helper(result);
    for (int64_t used_ns = 0; result == 0 && is_needed(tim_clock_ns(CLOCK_MONOTONIC));) {
        int64_t work_ns = tim_clock_ns(CLOCK_THREAD_CPUTIME_ID) - used_ns;
        used_ns += work_ns;
        tim_sample_write_off(work_ns);
        tim_clock_sleep(tim_blocked_is_watched() ? choose_nap(used_ns == work_ns ? 0 : work_ns)
                                                 : LONGEST_NAP_NS / 8);
        for (struct tim_sampled_thread *thread = tim_sampled_first();
             thread && tim_blocked_is_watched(); thread = thread->next) {
            pid_t id = TIM_ACQUIRE(thread->id);
            if (id)
                look_at(thread, id);
        }
    }
    if (result == 0)
        tim_thread_states_close();
    tim_hooks_suppressed--;
    return unused;
}

void tim_blocked_start(bool has_hooks)
{
    static uint32_t started_in_epoch;

    if (TIM_EXCHANGE(started_in_epoch, tim_fork_epoch()) == tim_fork_epoch())
        return;
    can_hold_objects = has_hooks;
    copy = copy ? copy : tim_pages_allocate(COPY_SIZE);
    int result = copy && tim_store_open() ? tim_start_helper_thread(watch_threads) : -ENOMEM;
    if (result < 0)
        warn_about_helper(result);
}
