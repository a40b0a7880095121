/* When call stacks are sampled. */
#include <errno.h>
#include <pthread.h>

#include "base/attachment.h"
#include "base/log.h"
#include "build_options.h"
#include "intercept/hook.h"
#include "os/clock.h"
#include "os/fork.h"
#include "os/objects.h"
#include "os/process.h"
#include "record/recorder.h"
#include "record/source.h"
#include "sample/blocked.h"
#include "sample/disguise.h"
#include "sample/sample.h"
#include "sample/signal_stack.h"
#include "sample/stack_path.h"
#include "sample/thread_start.h"
#include "settings/settings.h"

#define DEFAULT_RATE 1000

static bool has_hooks;
static bool needs_checkpoints;
static TIM_THREAD_LOCAL bool was_blocked_at_fork;

/* Older kernels begin a fork anew for each signal, so that a large one would never finish. */
static void before_fork(void)
{
    was_blocked_at_fork = tim_disguise_really_block(true);
}

static void after_fork(void)
{
    if (!was_blocked_at_fork)
        tim_disguise_really_block(false);
}

/* The sample that stands for the kernel's work arrives here, and belongs to fork itself. */
static void after_fork_in_parent(void)
{
    TIM_STORE(tim_stack_path_hidden_return, (uintptr_t) __builtin_return_address(0));
    after_fork();
    TIM_STORE(tim_stack_path_hidden_return, 0);
}

static void after_fork_in_child(void)
{
    int saved_errno = errno;
    after_fork();
    /* The children of a process that was attached to are not followed. */
    if (TIM_LOAD(tim_attachment)) {
        TIM_STORE(tim_sample_period_ns, 0);
        tim_blocked_watch(false);
    }
    tim_sample_open_accounts();
    tim_sampled_after_fork();
    int64_t period_ns = TIM_LOAD(tim_sample_period_ns);
    /* The first sample opens the profile, unless that takes a thread: a handler cannot start one.
     */
    if (period_ns && needs_checkpoints)
        tim_store_open();
    if (period_ns && tim_blocked_is_watched())
        tim_blocked_start(has_hooks);
    errno = saved_errno;
}

static bool prepare(void)
{
    if (!TIM_USE_LIBUNWIND) {
        tim_warn("cannot sample call stacks: " TIM_USE_LIBUNWIND_REASON);
        return false;
    }
    if (!TIM_CAN_UNWIND || !tim_stack_paths_prepare()) {
        tim_warn("cannot sample call stacks %s",
                 TIM_CAN_UNWIND ? "without memory" : "on this kind of processor");
        return false;
    }
    tim_disguise_install(tim_sample_handle_signal);
    tim_threads_prepare(); /* its fork handler must come first */
    if (tim_objects_are_dynamic()) {
        tim_disguise_add_hooks();
        tim_signal_stack_add_hooks();
        tim_thread_start_add_hooks();
        has_hooks = tim_hooks_apply();
    } else {
        tim_warn("in a statically linked program, threads that start later are not sampled");
    }
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
    return true;
}

static void stop(void)
{
    tim_blocked_watch(false);
    if (!TIM_EXCHANGE(tim_sample_period_ns, 0))
        return;
    /* Other threads stop their timers at their next signal. */
    struct tim_sampled_thread *own = tim_sampled_self();
    if (own)
        tim_sampled_retune(own);
    /* A forked child that has had no sample gets no profile. */
    if (!tim_fork_bypassed_libc() && (tim_store_is_open() || !tim_fork_is_child()))
        tim_sample_settle_process();
}

static void start(int64_t period_ns, bool with_wall)
{
    static enum {
        UNTRIED,
        READY,
        IMPOSSIBLE
    } state;

    if (state == UNTRIED)
        state = prepare() ? READY : IMPOSSIBLE;
    if (state != READY || !tim_store_open())
        return;
    needs_checkpoints = tim_store_needs_checkpoints();
    tim_blocked_watch(with_wall);
    TIM_STORE(tim_sample_period_ns, period_ns);
    struct tim_sampled_thread *own = tim_is_main_thread() ? tim_sampled_adopt(NULL) : NULL;
    /* The first event on a machine takes milliseconds to open, so better now than in a region. */
    if (own) {
        tim_sampled_retune(own);
        tim_sampled_refine(own);
    }
    tim_sample_open_accounts();
    tim_sampled_start_all();
    if (with_wall)
        tim_blocked_start(has_hooks);
}

static void apply_settings(void)
{
    bool is_enabled = tim_setting_flag(TIM_SETTING_ENABLED) && !tim_recorder_is_closed();
    bool with_wall = is_enabled && tim_setting_flag(TIM_SETTING_SAMPLE_WALL);
    int64_t rate = is_enabled ? tim_setting_integer(TIM_SETTING_SAMPLE) : 0;
    rate = !rate && with_wall ? DEFAULT_RATE : rate;
    int64_t period_ns = rate ? TIM_NS_PER_SECOND / rate : 0;
    if (period_ns == TIM_LOAD(tim_sample_period_ns) && with_wall == tim_blocked_is_watched())
        return;
    stop();
    if (period_ns)
        start(period_ns, with_wall);
}

/* Starting enters the dynamic loader, so no thread waits here for another: the one that is at work
 * goes round again. */
static void follow_settings(void)
{
    static uint64_t worker; /* the fork epoch, and whether there is more to do */

    uint64_t working = (uint64_t) tim_fork_epoch() << 1;
    if (tim_fork_bypassed_libc() || (TIM_EXCHANGE(worker, working | 1) | 1) == (working | 1))
        return;
    for (uint64_t seen = 0; seen != working; TIM_REPLACE(worker, &seen, 0)) {
        TIM_STORE(worker, seen = working);
        apply_settings();
    }
}

static void end_thread(void)
{
    struct tim_sampled_thread *own = tim_sampled_self();
    if (!own)
        return;
    if (TIM_LOAD(tim_sample_period_ns))
        tim_sample_settle_thread(own);
    tim_sampled_end(own);
}

const struct tim_source tim_source_sampling = { .variable = "TIMEMORY_SAMPLE",
                                                .follow_settings = follow_settings,
                                                .finish = stop,
                                                .end_thread = end_thread };
const struct tim_source tim_source_wall_sampling = { .variable = "TIMEMORY_SAMPLE_WALL" };
