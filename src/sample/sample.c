/* A sample is worth the time that it stands for: about a period in user code, and the ticks that
 * have passed in the kernel. Giving it all the time since the last sample instead
 * would bill a system call to whatever runs next. The thread's CPU clock bounds the weights, and
 * what they leave over goes a share at a time to the samples of the kernel. */
#include "sample/sample.h"

#include <errno.h>

#include "os/clock.h"
#include "os/lock.h"
#include "os/own_calls.h"
#include "record/address.h"
#include "record/recorder.h"
#include "record/ticks.h"
#include "sample/disguise.h"
#include "sample/signal_stack.h"
#include "sample/stack_path.h"

#define SHARE_OF_BACKLOG 4
#define MOST_BACKLOG_TICKS 8
#define MOST_TIMER_BACKLOG_TICKS 2

/* How far the process's CPU clock has been charged or written off. */
static int64_t process_charged_until_ns;

void tim_sample_open_accounts(void)
{
    TIM_STORE(process_charged_until_ns, tim_clock_ns(CLOCK_PROCESS_CPUTIME_ID));
}

void tim_sample_write_off(int64_t ns)
{
    TIM_FETCH_ADD(process_charged_until_ns, ns);
}

static int64_t owed_by(const struct tim_sampled_thread *own)
{
    return tim_clock_ns(CLOCK_THREAD_CPUTIME_ID) - TIM_LOAD(own->charged_until_ns);
}

/* The event measures the time in user code, and the ticks that fall there take shares of it. */
static int64_t weigh_user_code(struct tim_sampled_thread *own)
{
    int64_t period_ns = own->period_ns;
    int64_t worth = TIM_MAX(TIM_MIN(own->user_ns, period_ns), own->user_ns - period_ns);
    own->user_ns -= worth;
    int64_t owed = owed_by(own);
    return TIM_MAX(TIM_MIN(owed, worth), owed - MOST_BACKLOG_TICKS * tim_kernel_tick_ns());
}

static int64_t weigh_event(struct tim_sampled_thread *own)
{
    own->user_ns += tim_event_period_ns(own->period_ns);
    /* Samples that took longer than the period would leave the program no time. */
    return tim_ticks() < own->rest_until_tick ? 0 : weigh_user_code(own);
}

static int64_t weigh_timer(struct tim_sampled_thread *own)
{
    int64_t all = tim_clock_ns(tim_thread_clock(0, TIM_CLOCK_ALL_TICKS)) - own->ticks_ns;
    int64_t user = tim_clock_ns(tim_thread_clock(0, TIM_CLOCK_USER_TICKS)) - own->user_ticks_ns;
    own->ticks_ns += all;
    own->user_ticks_ns += user;
    bool has_event = own->timers.event;
    if (has_event && all - user <= user)
        return weigh_user_code(own);
    /* The next samples of user code need their part. */
    int64_t owed = owed_by(own) - (has_event ? own->user_ns + own->period_ns : 0);
    if (!own->timers.has_tried_event)
        return owed; /* its first sample */
    int64_t worth = has_event ? all - user : TIM_MAX(all, own->period_ns);
    worth = TIM_MIN(owed, worth + TIM_MAX(owed - worth, 0) / SHARE_OF_BACKLOG);
    /* On a crowded processor most ticks may miss a thread. */
    return has_event ? worth
                     : TIM_MAX(worth, owed - MOST_TIMER_BACKLOG_TICKS * tim_kernel_tick_ns());
}

static void note_charged(struct tim_sampled_thread *own, int64_t ns)
{
    TIM_FETCH_ADD(own->charged_until_ns, ns);
    tim_sample_write_off(ns);
}

static void charge(struct tim_thread *self, struct tim_label *const *path, size_t length,
                   int64_t cpu_ns, int64_t wall_ns)
{
    if (cpu_ns > 0)
        tim_charge_time(self, tim_charge_row(self, &tim_cpu_charger, path, length), cpu_ns);
    if (wall_ns > 0)
        tim_charge_time(self, tim_charge_row(self, &tim_wall_charger, path, length), wall_ns);
}

/* Takes our own code's share of `wall_ns`, where `other_ns` of CPU time has the rest. */
static int64_t charge_own_code(struct tim_sampled_thread *own, struct tim_thread *self,
                               int64_t other_ns, int64_t wall_ns)
{
    int64_t ns = own->own_code_ns;
    if (!ns)
        return wall_ns;
    int64_t share = (int64_t) ((double) wall_ns * (double) ns / (double) (ns + other_ns));
    charge(self, &tim_remarks[TIM_REMARK_OWN_CODE], 1, ns, share);
    own->own_code_ns = 0;
    return wall_ns - share;
}

static TIM_NOINLINE void charge_stack(struct tim_sampled_thread *own, struct tim_thread *self,
                                      const void *context, int64_t ns)
{
    int64_t wall_ns = charge_own_code(own, self, ns, TIM_EXCHANGE(own->wall_owed_ns, 0));
    struct tim_unwinder unwinder;
    struct tim_stack_path path;
    tim_unwind_from_context(&unwinder, context);
    tim_stack_path_walk(&path, &unwinder);
    charge(self, path.outermost, path.length, ns, wall_ns);
}

static void take_sample(struct tim_sampled_thread *own, enum tim_signal_origin origin,
                        const void *context, bool is_in_own_code)
{
    int64_t ns = origin == TIM_SIGNAL_EVENT ? weigh_event(own) : weigh_timer(own);
    if (ns <= 0)
        return;
    /* Not before: reading a CPU clock is where a crowded processor is taken from the thread. */
    uint64_t start = tim_ticks();
    note_charged(own, ns);
    if (TIM_LOAD(tim_paused)) {
        TIM_STORE(own->wall_owed_ns, 0);
        return;
    }
    struct tim_thread *self = is_in_own_code ? NULL : tim_thread_enter_unless_ended();
    if (!self) {
        own->own_code_ns += ns;
        return;
    }
    uint64_t slow_ticks = self->tree ? self->tree->slow_ticks : 0;
    charge_stack(own, self, context, ns);
    uint64_t spent = tim_ticks_between(start, tim_ticks());
    own->rest_until_tick = start + 2 * spent;
    if (self->measuring) {
        self->tree->slow_ticks = slow_ticks + spent;
        TIM_PUBLISH(own->recorder, self);
    }
    tim_thread_leave(self);
}

static void serve(enum tim_signal_origin origin, void *context, bool is_in_own_code)
{
    struct tim_sampled_thread *own = tim_sampled_self();
    if (!own) {
        /* The sample waits until we have a stack of our own. */
        if (!is_in_own_code)
            tim_sampled_adopt(context);
    } else if (own->period_ns != TIM_LOAD(tim_sample_period_ns)) {
        tim_sampled_retune(own);
    } else if (own->period_ns) {
        take_sample(own, origin, context, is_in_own_code);
        /* Only now, because the event would be a large part of a short thread's cost. */
        if (!own->timers.has_tried_event)
            tim_sampled_refine(own);
    }
}

TIM_TRAMPOLINE void tim_sample_handle_signal(int number, siginfo_t *info, void *context)
{
    (void) number;
    const struct tim_sampled_thread *own = tim_sampled_self();
    enum tim_signal_origin origin = tim_timers_origin(own ? &own->timers : NULL, info);
    if (origin == TIM_SIGNAL_FOREIGN) {
        tim_disguise_pass_on(info, context);
        return;
    }
    if (tim_lock_depth || !tim_signal_stack_has_room(context))
        return;
    int saved_errno = errno;
    serve(origin, context, tim_hooks_suppressed++ > 0);
    tim_hooks_suppressed--;
    errno = saved_errno;
}

void tim_sample_settle_thread(struct tim_sampled_thread *own)
{
    struct tim_thread *self = tim_thread_enter();
    if (!self)
        return;
    struct tim_label *path[] = { NULL, tim_remarks[TIM_REMARK_UNSAMPLED] };
    if (own->routine) {
        struct tim_module_search search = { 0 };
        uintptr_t address = (uintptr_t) own->routine;
        struct tim_module *module = tim_module_at(&search, address);
        path[0] = module ? tim_address_label(module, address) : NULL;
    }
    tim_lock(); /* no sample may come between reading the account and changing it */
    int64_t owed = owed_by(own);
    owed = TIM_MAX(owed, 0);
    note_charged(own, owed);
    tim_unlock();
    int64_t wall_ns = charge_own_code(own, self, owed, TIM_EXCHANGE(own->wall_owed_ns, 0));
    charge(self, path + !path[0], 1 + !!path[0], owed, wall_ns);
    tim_thread_leave(self);
}

/* That is the latest time of threads that still run, the kernel's work in starting and ending
 * threads, and all the time of any that could not be sampled. */
void tim_sample_settle_process(void)
{
    struct tim_thread *self = tim_thread_enter();
    if (!self)
        return;
    struct tim_sampled_thread *own = tim_sampled_self();
    if (own)
        charge_own_code(own, self, 1, 0);
    int64_t now = tim_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    int64_t cpu_ns = now - TIM_EXCHANGE(process_charged_until_ns, now);
    int64_t wall_ns = 0;
    for (struct tim_sampled_thread *thread = tim_sampled_first(); thread; thread = thread->next)
        wall_ns += TIM_EXCHANGE(thread->wall_owed_ns, 0);
    struct tim_label **path = &tim_remarks[TIM_REMARK_UNSAMPLED];
    if (cpu_ns > 0)
        tim_charge_time(self, tim_charge_row_under(self, &tim_cpu_charger, NULL, path, 1), cpu_ns);
    if (wall_ns > 0)
        tim_charge_time(self, tim_charge_row_under(self, &tim_wall_charger, NULL, path, 1),
                        wall_ns);
    tim_thread_leave(self);
}
