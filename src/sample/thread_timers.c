#include "sample/thread_timers.h"

#include <linux/perf_event.h>
#include <sys/prctl.h>

#include "base/log.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/libc.h"
#include "os/pages.h"
#include "os/syscall.h"

#define EVERY_TICK_NS 20000

static char our_timers;

int64_t tim_kernel_tick_ns(void)
{
    static int64_t known;

    struct timespec tick = { 0 };
    if (!TIM_LOAD(known) && clock_getres(CLOCK_MONOTONIC_COARSE, &tick) == 0)
        TIM_STORE(known, tick.tv_nsec);
    return TIM_LOAD(known);
}

void tim_timers_start(struct tim_thread_timers *timers, pid_t thread, int64_t period_ns)
{
    struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID,
                              .sigev_signo = TIM_SAMPLE_SIGNAL,
                              .sigev_value.sival_ptr = &our_timers,
                              .sigev_notify_thread_id = thread };
    long result = timers->has_timer
                      ? 0
                      : TIM_SYSCALL(timer_create, tim_thread_clock(thread, TIM_CLOCK_EXACT), &event,
                                    &timers->timer);
    timers->has_timer = result == 0;
    int64_t ns = period_ns <= tim_kernel_tick_ns() ? EVERY_TICK_NS : period_ns;
    struct timespec interval = { ns / TIM_NS_PER_SECOND, ns % TIM_NS_PER_SECOND };
    if (timers->has_timer)
        TIM_SYSCALL(timer_settime, timers->timer, 0, (&(struct itimerspec){ interval, interval }),
                    NULL);
    else if (tim_clock_ns(tim_thread_clock(thread, TIM_CLOCK_EXACT)) > 0)
        tim_warn("cannot create a timer to sample a thread: %s", tim_error_text((int) result));
}

static int open_event(int64_t period_ns)
{
    static bool is_refused;

    /* A filter of system calls may kill the process rather than refuse. */
    if (TIM_LOAD(is_refused) || TIM_SYSCALL(prctl, PR_GET_SECCOMP, 0, 0, 0, 0) > 0)
        return -EPERM;
    struct perf_event_attr event = { .type = PERF_TYPE_SOFTWARE,
                                     .size = PERF_ATTR_SIZE_VER0,
                                     .config = PERF_COUNT_SW_TASK_CLOCK,
                                     .sample_period = (uint64_t) period_ns,
                                     .exclude_kernel = 1,
                                     .exclude_hv = 1 };
    int fd = (int) TIM_SYSCALL(perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd == -EACCES || fd == -EPERM || fd == -ENOSYS)
        TIM_STORE(is_refused, true);
    return fd;
}

void tim_timers_refine(struct tim_thread_timers *timers, int64_t period_ns)
{
    if (timers->has_tried_event)
        return;
    timers->has_tried_event = true;
    if (period_ns > tim_kernel_tick_ns() * 3 / 4)
        return;
    int fd = open_event(tim_event_period_ns(period_ns));
    if (fd < 0)
        return;
    timers->event_fd = fd;
    struct f_owner_ex owner = { F_OWNER_TID, (pid_t) TIM_SYSCALL(gettid, 0) };
    if (TIM_SYSCALL(fcntl, fd, F_SETOWN_EX, &owner) == 0 &&
        TIM_SYSCALL(fcntl, fd, F_SETSIG, TIM_SAMPLE_SIGNAL) == 0 &&
        TIM_SYSCALL(fcntl, fd, F_SETFL, O_ASYNC) == 0)
        timers->event = (void *) tim_pages_map_for_reading(fd, tim_page_size());
    tim_file_close(fd);
}

void tim_timers_stop(struct tim_thread_timers *timers)
{
    if (timers->has_timer)
        TIM_SYSCALL(timer_delete, timers->timer);
    if (timers->event)
        tim_pages_free(timers->event, tim_page_size());
    *timers = (struct tim_thread_timers){ .event_fd = timers->event_fd };
}

enum tim_signal_origin tim_timers_origin(const struct tim_thread_timers *timers,
                                         const siginfo_t *info)
{
    if (info->si_code == SI_TIMER && info->si_value.sival_ptr == &our_timers)
        return TIM_SIGNAL_TIMER;
    return timers && info->si_code == POLL_IN && info->si_fd == timers->event_fd
               ? TIM_SIGNAL_EVENT
               : TIM_SIGNAL_FOREIGN;
}
