/* What signals a thread as it uses the processor.
 *
 * A timer on the thread's CPU clock fires only at the kernel's tick. For higher rates a perf event
 * is added, which fires only in user code. Neither is raised inside a system call, so neither can
 * interrupt one: the kernel leaves the timer's signal to the thread's way back to user code. */
#ifndef TIM_SAMPLE_THREAD_TIMERS_H
#define TIM_SAMPLE_THREAD_TIMERS_H

#include <signal.h>
#include <time.h>

#include "os/compiler.h"

/* It is ignored by default, so it cannot kill a program that has reset its handlers or exec'd. */
#define TIM_SAMPLE_SIGNAL SIGURG

struct tim_thread_timers {
    bool has_timer;
    int timer;
    int event_fd; /* long closed, but its signals still name it */
    void *event;  /* the mapping that keeps it alive, or NULL */
    bool has_tried_event;
};

enum tim_signal_origin {
    TIM_SIGNAL_FOREIGN,
    TIM_SIGNAL_TIMER,
    TIM_SIGNAL_EVENT,
};

/* The first two advance only at the kernel's ticks, by where the tick found the thread. */
enum tim_thread_clock {
    TIM_CLOCK_ALL_TICKS,
    TIM_CLOCK_USER_TICKS,
    TIM_CLOCK_EXACT,
};

/* For a thread of this process, or with 0 the caller. Reads as 0 once the thread has ended. */
static inline clockid_t tim_thread_clock(pid_t thread, enum tim_thread_clock kind)
{
    return (clockid_t) (~(unsigned) thread << 3 | 4U | kind);
}

int64_t tim_kernel_tick_ns(void);

/* An event costs an interrupt and a tick does not, so events only make up the rest of the rate. */
static inline int64_t tim_event_period_ns(int64_t period_ns)
{
    return period_ns * tim_kernel_tick_ns() / TIM_MAX(tim_kernel_tick_ns() - period_ns, 1);
}

/* Starts or restarts any thread's timer. Warns if it cannot. */
void tim_timers_start(struct tim_thread_timers *timers, pid_t thread, int64_t period_ns);
/* Adds the event for the calling thread, if the period needs one and it can be had. */
void tim_timers_refine(struct tim_thread_timers *timers, int64_t period_ns);
void tim_timers_stop(struct tim_thread_timers *timers);
/* `timers` are the calling thread's, or NULL. */
enum tim_signal_origin tim_timers_origin(const struct tim_thread_timers *timers,
                                         const siginfo_t *info);

#endif
