/* A sampler's timers, their handler, and waiting for them. They are POSIX timers on the clocks of
 * the three interval timers. So the program's own keep running, each sampler has its own period,
 * missed periods are counted, and none outlives an exec to kill the new program. */
#include "api/sampler.h"

#include <linux/futex.h>
#include <poll.h>
#include <sys/wait.h>

#include "api/core.h"
#include "api/options.h"
#include "base/module.h"
#include "os/clock.h"
#include "os/cpu.h"
#include "os/elf.h"
#include "os/file.h"
#include "os/fork.h"
#include "os/lock.h"
#include "os/syscall.h"
#include "record/recorder.h"
#include "sample/signals.h"

#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif

#define MOST_TIMERS 256
#define DEFAULT_DELAY 0.001
#define DEFAULT_PERIOD 1.0
/* Delivering a signal takes microseconds, and at that rate the program would never run again. */
#define SHORTEST_PERIOD 0.00005
#define LONGEST_TIME 1e9
#define RETRY_NS 20000
#define POLL_NS 10000000
/* How Linux numbers the clock of the calling process's user time. */
#define CLOCK_PROCESS_USER_TIME (-7)

struct kind {
    int number;
    clockid_t clock;
    unsigned timers; /* these two under tim_lock */
    struct tim_takeover takeover;
};

static struct kind kinds[] = {
    { .number = SIGALRM, .clock = CLOCK_MONOTONIC },
    { .number = SIGVTALRM, .clock = CLOCK_PROCESS_USER_TIME },
    { .number = SIGPROF, .clock = CLOCK_PROCESS_CPUTIME_ID },
};

/* A signal names its timer, and may arrive after the sampler has gone, so these are never freed. */
static struct timer {
    struct timemory_sampler *sampler; /* NULL unless it is armed */
    uint32_t visitors;
    struct kind *kind; /* NULL if it is vacant */
    uint32_t epoch;
    int id;
    int64_t period;
    int64_t resting_until;
} timers[MOST_TIMERS];

static uint32_t firings;
static uint32_t sleepers;

/* Keeps the sampler from being destroyed until the matching leave. NULL if there is none. */
static struct timemory_sampler *visit(struct timer *timer)
{
    if (!TIM_LOAD(timer->sampler))
        return NULL;
    __atomic_fetch_add(&timer->visitors, 1, __ATOMIC_SEQ_CST);
    struct timemory_sampler *sampler = __atomic_load_n(&timer->sampler, __ATOMIC_SEQ_CST);
    if (sampler && timer->epoch == tim_fork_epoch())
        return sampler;
    TIM_FETCH_ADD(timer->visitors, -1);
    return NULL;
}

static void leave(struct timer *timer)
{
    __atomic_fetch_sub(&timer->visitors, 1, __ATOMIC_RELEASE);
}

/* After a sample that took most of its period, the program gets as long to itself. */
static void take_due_sample(struct timer *timer, struct timemory_sampler *sampler,
                            const struct tim_signal *signal)
{
    int64_t start = tim_clock_ns(CLOCK_MONOTONIC);
    bool is_resting = start < TIM_LOAD(timer->resting_until);
    TIM_FETCH_ADD(sampler->dropped, (uint64_t) signal->info->si_overrun + is_resting);
    if (is_resting)
        return;
    tim_sampler_take(sampler, signal->context);
    int64_t end = tim_clock_ns(CLOCK_MONOTONIC);
    if (end - start > timer->period / 2)
        TIM_STORE(timer->resting_until, end + (end - start));
}

static void fire(struct timer *timer, const struct tim_signal *signal)
{
    struct timemory_sampler *sampler = visit(timer);
    if (!sampler)
        return;
    bool is_timer = signal->info->si_code == SI_TIMER;
    bool is_wanted = timer->kind->number == signal->number && !TIM_LOAD(tim_paused);
    if (is_wanted && !is_timer)
        tim_sampler_take(sampler, signal->context);
    else if (is_wanted && signal->info->si_timerid == timer->id)
        take_due_sample(timer, sampler, signal);
    leave(timer);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    struct tim_signal signal = { number, info, context };
    struct kind *kind = kinds;
    while (kind->number != number)
        kind++;
    uintptr_t offset = (uintptr_t) info->si_value.sival_ptr - (uintptr_t) timers;
    bool is_ours = info->si_code == SI_TIMER && offset < sizeof timers;
    bool is_sent =
        (info->si_code == SI_USER || info->si_code == SI_TKILL) && TIM_LOAD(kind->timers);

    if (is_ours || is_sent) {
        /* Another handler that interrupted this one could jump out, and leave a sampler taken. */
        sigset_t before;
        tim_signals_block(&before);
        int saved_errno = errno;
        for (size_t i = 0; is_sent && i < MOST_TIMERS; i++)
            fire(&timers[i], &signal);
        if (is_ours)
            fire(&timers[offset / sizeof *timers], &signal);
        __atomic_fetch_add(&firings, 1, __ATOMIC_SEQ_CST);
        if (__atomic_load_n(&sleepers, __ATOMIC_SEQ_CST))
            TIM_SYSCALL(futex, &firings, FUTEX_WAKE_PRIVATE, INT32_MAX);
        errno = saved_errno;
        pthread_sigmask(SIG_SETMASK, &before, NULL);
    }
    if (!is_ours && (!is_sent || tim_signals_program_handles(&kind->takeover, number)))
        tim_signals_pass_on(&kind->takeover, &signal);
}

static void disarm(struct timer *timer)
{
    bool is_inherited = timer->epoch != tim_fork_epoch();
    if (!is_inherited)
        TIM_SYSCALL(timer_delete, timer->id);
    __atomic_store_n(&timer->sampler, NULL, __ATOMIC_SEQ_CST);
    if (is_inherited)
        TIM_STORE(timer->visitors, 0); /* they are threads of the parent */
    while (__atomic_load_n(&timer->visitors, __ATOMIC_SEQ_CST))
        tim_clock_sleep(RETRY_NS);
    tim_lock();
    struct kind *kind = timer->kind;
    /* Older kernels still deliver a deleted timer's signal, and by default it is fatal. */
    if (TIM_FETCH_ADD(kind->timers, -1) == 1)
        tim_takeover_end(&kind->takeover, kind->number, on_signal, true);
    timer->kind = NULL;
    tim_unlock();
}

void tim_api_sampler_ignore(struct timemory_sampler *sampler, uint64_t signals)
{
    if (!sampler)
        return;
    signals = signals ? signals : UINT64_MAX;
    for (struct timer *timer = timers; timer < timers + MOST_TIMERS; timer++)
        if (TIM_ACQUIRE(timer->sampler) == sampler &&
            signals & TIMEMORY_SIGNAL(timer->kind->number))
            disarm(timer);
    tim_signals_release(sampler->bad_signals & signals);
    sampler->bad_signals &= ~signals;
}

static struct timespec to_timespec(double seconds)
{
    int64_t ns = TIM_MAX((int64_t) (seconds * TIM_NS_PER_SECOND + 0.5), 1);
    return (struct timespec){ ns / TIM_NS_PER_SECOND, ns % TIM_NS_PER_SECOND };
}

/* Under tim_lock. */
static int arm(struct timemory_sampler *sampler, struct kind *kind,
               const struct timemory_sampler_timer *wanted)
{
    struct timer *timer = timers;
    while (timer->kind)
        if (++timer == timers + MOST_TIMERS)
            return -EAGAIN;
    struct sigevent event = { .sigev_notify = SIGEV_SIGNAL,
                              .sigev_signo = kind->number,
                              .sigev_value.sival_ptr = timer };
    int result = (int) TIM_SYSCALL(timer_create, kind->clock, &event, &timer->id);
    if (result < 0)
        return result;
    timer->kind = kind;
    timer->epoch = tim_fork_epoch();
    timer->period = (int64_t) (wanted->period * TIM_NS_PER_SECOND);
    TIM_STORE(timer->resting_until, 0);
    if (TIM_FETCH_ADD(kind->timers, 1) == 0)
        tim_takeover_begin(&kind->takeover, kind->number, on_signal, SA_RESTART);
    TIM_PUBLISH(timer->sampler, sampler);
    struct itimerspec when = { to_timespec(wanted->period), to_timespec(wanted->delay) };
    return (int) TIM_SYSCALL(timer_settime, timer->id, 0, &when, NULL);
}

static int read_timer(struct timemory_sampler_timer *known,
                      const struct timemory_sampler_timer *given)
{
    int result = tim_options_read(known, sizeof *known, given, "timemory_sampler_timer");
    if (result < 0)
        return result;
    known->signals = known->signals ? known->signals : TIMEMORY_SIGNAL(SIGALRM);
    known->delay = known->delay == 0 ? DEFAULT_DELAY : known->delay;
    known->period = known->period == 0 ? DEFAULT_PERIOD : known->period;
    uint64_t others = known->signals;
    for (size_t i = 0; i < TIM_COUNT_OF(kinds); i++)
        others &= ~TIMEMORY_SIGNAL(kinds[i].number);
    if (others)
        tim_warn("a sampler has no timer for signal %d; use SIGALRM, SIGVTALRM or SIGPROF",
                 __builtin_ctzll(others) + 1);
    else if (known->signals & known->bad_signals)
        tim_warn("a sampler's signal cannot be both good and bad");
    else if (!(known->delay > 0 && known->delay <= LONGEST_TIME))
        tim_warn("a sampler's delay must be between 0 and 1e9 seconds");
    else if (!(known->period >= SHORTEST_PERIOD && known->period <= LONGEST_TIME))
        tim_warn("a sampler's period must be between 0.00005 and 1e9 seconds");
    else
        return tim_signals_check(known->bad_signals);
    return -EINVAL;
}

/* The first sight of an object takes a lock, which the handler will not. */
static int note_object(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void) size, (void) unused;
    for (int i = 0; i < info->dlpi_phnum; i++)
        if (info->dlpi_phdr[i].p_type == PT_LOAD && info->dlpi_phdr[i].p_flags & PF_X)
            tim_module_at(&(struct tim_module_search){ 0 },
                          info->dlpi_addr + info->dlpi_phdr[i].p_vaddr);
    return 0;
}

int tim_sampler_arm(struct timemory_sampler *sampler, const struct timemory_sampler_timer *timer,
                    uint64_t *taken)
{
    TIM_QUIET_FLOATS;
    struct timemory_sampler_timer known;
    int result = read_timer(&known, timer);
    if (result < 0 || !sampler || sampler->is_inert)
        return result;
    int saved_errno = errno;
    tim_api_sampler_ignore(sampler, known.signals | known.bad_signals);
    tim_sampler_make_room(sampler);
    if (sampler->flags & TIMEMORY_SAMPLER_BACKTRACE)
        dl_iterate_phdr(note_object, NULL);
    result = tim_signals_watch(known.bad_signals);
    if (result == 0)
        sampler->bad_signals |= known.bad_signals;
    tim_lock();
    for (size_t i = 0; i < TIM_COUNT_OF(kinds) && result == 0; i++)
        if (known.signals & TIMEMORY_SIGNAL(kinds[i].number))
            result = arm(sampler, &kinds[i], &known);
    tim_unlock();
    if (result < 0) {
        tim_warn("cannot set a sampler's timer: %s",
                 result == -EAGAIN ? "there are too many" : tim_error_text(result));
        tim_api_sampler_ignore(sampler, known.signals | known.bad_signals);
    } else {
        *taken = known.signals | known.bad_signals;
    }
    errno = saved_errno;
    return result;
}

int tim_api_sampler_arm(struct timemory_sampler *sampler,
                        const struct timemory_sampler_timer *timer)
{
    uint64_t taken;
    return tim_sampler_arm(sampler, timer, &taken);
}

/* Returns whether any is armed. */
static bool tend_samplers(void)
{
    bool is_any_armed = false;
    for (struct timer *timer = timers; timer < timers + MOST_TIMERS; timer++) {
        struct timemory_sampler *sampler = visit(timer);
        if (sampler) {
            tim_sampler_make_room(sampler);
            leave(timer);
            is_any_armed = true;
        }
    }
    return is_any_armed;
}

static void sleep_until_firing(uint32_t seen)
{
    struct timespec at_most = { 0, POLL_NS };
    __atomic_fetch_add(&sleepers, 1, __ATOMIC_SEQ_CST);
    syscall(SYS_futex, &firings, FUTEX_WAIT_PRIVATE, seen, &at_most);
    TIM_FETCH_ADD(sleepers, -1);
}

int tim_api_sampler_pause(void)
{
    int saved_errno = errno;
    uint32_t seen = TIM_ACQUIRE(firings);
    while (tend_samplers() && TIM_ACQUIRE(firings) == seen)
        sleep_until_firing(seen);
    errno = saved_errno;
    return TIM_ACQUIRE(firings) == seen ? -ESRCH : 0;
}

/* Not the plain system call, which a signal would only restart. */
static void sleep_until_exit_or_firing(int pid, uint32_t seen)
{
    struct pollfd process = { (int) TIM_SYSCALL(pidfd_open, pid, 0), POLLIN, 0 };
    if (process.fd < 0) {
        sleep_until_firing(seen);
        return;
    }
    if (TIM_ACQUIRE(firings) == seen)
        syscall(SYS_ppoll, &process, 1, &(struct timespec){ 0, POLL_NS }, NULL, 0);
    tim_file_close(process.fd);
}

int tim_api_sampler_wait(int pid, timemory_wait_callback callback, void *data, int *wait_status)
{
    for (uint32_t seen = TIM_ACQUIRE(firings);;) {
        int status = 0;
        long ended = TIM_SYSCALL(wait4, pid, &status, WNOHANG, NULL);
        if (ended < 0)
            return (int) ended;
        if (ended > 0 && !WIFSTOPPED(status)) {
            if (wait_status)
                *wait_status = status;
            return WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
        }
        int saved_errno = errno;
        tend_samplers();
        sleep_until_exit_or_firing(pid, seen);
        errno = saved_errno;
        uint32_t now = TIM_ACQUIRE(firings);
        if (now != seen && callback && !callback(pid, data))
            return -ECANCELED;
        seen = now;
    }
}
