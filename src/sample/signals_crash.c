/* The last moments of a process. The thread that got the signal does the work, since only it can
 * end its regions, but on a stack of ours. Each step may be cut short by a timer or a further
 * fault, which leaves the handler's frame, and so the first context, intact. */
#include "sample/signals.h"

#include <pthread.h>
#include <setjmp.h>

#include "base/log.h"
#include "os/clock.h"
#include "os/dying.h"
#include "os/libc.h"
#include "os/lock.h"
#include "os/own_calls.h"
#include "os/syscall.h"
#include "sample/contexts.h"
#include "settings/settings.h"

#define WORK_STACK_SIZE ((size_t) 1 << 20)
#define RESCUE_STACK_SIZE ((size_t) 64 << 10)
#define STEPS_PER_LIMIT 5
#define PRINTING_NS TIM_NS_PER_SECOND
#define GRACE_NS (5 * TIM_NS_PER_SECOND)

/* The timer sends the last of these. */
static const int interruptions[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT };

struct attempt {
    sigjmp_buf escape;
    int64_t deadline;
    struct attempt *outer;
};

enum outcome {
    DONE,
    CRASHED,
    TOO_SLOW
};

static char *work_stack;
static char *rescue_stack;
static void (*finalizer)(void);
static timemory_exit_action exit_action;

/* The reporting thread's alone. */
static struct {
    const struct tim_signal *signal;
    struct attempt *volatile attempt;
    int64_t limit;
    int timer;
    enum outcome trouble;
} crash;

void tim_crash_set_finalizer(void (*finalize)(void))
{
    TIM_PUBLISH(finalizer, finalize);
}

timemory_exit_action tim_crash_set_action(timemory_exit_action action)
{
    return TIM_EXCHANGE(exit_action, action);
}

bool tim_crash_prepare(void)
{
    tim_lock();
    work_stack = work_stack ? work_stack : tim_signal_stack_allocate(WORK_STACK_SIZE);
    rescue_stack = rescue_stack ? rescue_stack : tim_signal_stack_allocate(RESCUE_STACK_SIZE);
    bool is_ready = work_stack && rescue_stack;
    tim_unlock();
    return is_ready;
}

static int create_timer(int number)
{
    struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = number };
    event.sigev_notify_thread_id = (pid_t) syscall(SYS_gettid);
    int timer = -1;
    return TIM_SYSCALL(timer_create, CLOCK_MONOTONIC, &event, &timer) == 0 ? timer : -1;
}

static void set_timer(int timer, int64_t deadline)
{
    struct itimerspec when = { .it_value = { deadline / TIM_NS_PER_SECOND,
                                             deadline % TIM_NS_PER_SECOND } };
    TIM_SYSCALL(timer_settime, timer, TIMER_ABSTIME, &when, NULL);
}

static void stand_aside(const struct tim_signal *signal)
{
    tim_crash_print_cause(signal);
    tim_dying_stand_aside();
}

static void interrupt(int number, siginfo_t *info, void *context)
{
    struct tim_signal signal = { number, info, context };
    if (!tim_is_dying()) { /* the child of a thread that still runs */
        tim_signal_raise_again(&signal);
        return;
    }
    if (!tim_dying_is_this_thread())
        stand_aside(&signal);
    struct attempt *attempt = crash.attempt;
    if (!attempt && tim_signal_is_fault(&signal))
        tim_signal_raise_again(&signal);
    else if (attempt && info->si_code != SI_TIMER && info->si_code != SI_USER)
        siglongjmp(attempt->escape, CRASHED);
    else if (attempt && tim_clock_ns(CLOCK_MONOTONIC) >= attempt->deadline)
        siglongjmp(attempt->escape, TOO_SLOW);
}

static void attempt_within(void (*step)(void), int64_t ns)
{
    struct attempt attempt = { .deadline = tim_clock_ns(CLOCK_MONOTONIC) + ns,
                               .outer = crash.attempt };
    if (attempt.outer)
        attempt.deadline = TIM_MIN(attempt.deadline, attempt.outer->deadline);
    switch (sigsetjmp(attempt.escape, 1)) {
    case DONE:
        crash.attempt = &attempt;
        set_timer(crash.timer, attempt.deadline);
        step();
        break;
    case CRASHED:
        crash.trouble = CRASHED;
        break;
    default:
        crash.trouble = TOO_SLOW;
    }
    crash.attempt = attempt.outer;
    set_timer(crash.timer, attempt.outer ? attempt.outer->deadline : 0);
}

void tim_crash_attempt(void (*step)(void))
{
    if (tim_dying_is_this_thread() && crash.attempt)
        attempt_within(step, crash.limit / STEPS_PER_LIMIT);
    else
        step();
}

static void print(void)
{
    tim_crash_print_cause(crash.signal);
    tim_crash_print_frames(crash.signal);
}

static void run_action(void)
{
    timemory_exit_action action = TIM_ACQUIRE(exit_action);
    if (action)
        action(crash.signal->number);
}

static void do_steps(void)
{
    attempt_within(print, TIM_MIN(PRINTING_NS, crash.limit / STEPS_PER_LIMIT));
    tim_crash_attempt(run_action);
    void (*finalize)(void) = TIM_ACQUIRE(finalizer);
    if (finalize)
        finalize();
}

static void admit_trouble(void)
{
    tim_inform("a step of this report %s, so results may be missing",
               crash.trouble == CRASHED ? "crashed" : "ran out of time (TIMEMORY_SIGNAL_TIMEOUT)");
}

static void admit_interruptions(void)
{
    /* The kernel takes a thread's signal stack for free once the thread has left it. */
    stack_t rescue = { .ss_sp = rescue_stack, .ss_size = RESCUE_STACK_SIZE };
    TIM_SYSCALL(sigaltstack, &rescue, NULL);
    struct sigaction action = { .sa_sigaction = interrupt,
                                .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART };
    sigfillset(&action.sa_mask);
    sigset_t admitted;
    sigemptyset(&admitted);
    for (size_t i = 0; i < TIM_COUNT_OF(interruptions); i++) {
        sigaction(interruptions[i], &action, NULL);
        sigaddset(&admitted, interruptions[i]);
        tim_signals_spare(interruptions[i], true);
    }
    pthread_sigmask(SIG_UNBLOCK, &admitted, NULL);
}

static void work(void)
{
    tim_hooks_suppressed++;
    crash.limit = (int64_t) (tim_setting_real(TIM_SETTING_SIGNAL_TIMEOUT) * TIM_NS_PER_SECOND);
    crash.timer = create_timer(SIGABRT);
    /* Only this ends a wait for a file server that has gone. */
    int last_resort = create_timer(SIGKILL);
    set_timer(last_resort, tim_clock_ns(CLOCK_MONOTONIC) + crash.limit + GRACE_NS);
    bool lacks_timer = crash.timer < 0 || last_resort < 0;
    if (lacks_timer) {
        sigset_t alarm_alone;
        sigemptyset(&alarm_alone);
        sigaddset(&alarm_alone, SIGALRM);
        sigaction(SIGALRM, &(struct sigaction){ .sa_handler = SIG_IGN }, NULL);
        alarm((unsigned) ((crash.limit + GRACE_NS) / TIM_NS_PER_SECOND));
        sigaction(SIGALRM, &(struct sigaction){ .sa_handler = SIG_DFL }, NULL);
        tim_signals_spare(SIGALRM, true);
        pthread_sigmask(SIG_UNBLOCK, &alarm_alone, NULL);
    }
    admit_interruptions();

    attempt_within(do_steps, crash.limit);
    if (crash.trouble)
        attempt_within(admit_trouble, TIM_MIN(PRINTING_NS, crash.limit));
    /* A core dump may take long. */
    TIM_SYSCALL(timer_delete, crash.timer);
    TIM_SYSCALL(timer_delete, last_resort);
    if (lacks_timer)
        alarm(0);
}

bool tim_crash_report(const struct tim_signal *signal)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    if (tim_dying_begin()) {
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
        crash.signal = signal;
        crash.attempt = NULL; /* a forked child has its parent's */
        tim_call_on_stack(work, work_stack, WORK_STACK_SIZE);
    } else if (!tim_dying_is_this_thread() && signal->info->si_code != SI_USER) {
        stand_aside(signal);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return tim_dying_is_this_thread();
}
