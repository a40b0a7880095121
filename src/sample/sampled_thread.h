/* The threads whose stacks are sampled. */
#ifndef TIM_SAMPLE_SAMPLED_THREAD_H
#define TIM_SAMPLE_SAMPLED_THREAD_H

#include "record/thread.h"
#include "sample/thread_timers.h"

/* Never freed, but used again by a later thread. */
struct tim_sampled_thread {
    struct tim_sampled_thread *next; /* of all that there are */
    struct tim_sampled_thread *next_free;

    /* Other threads read these. */
    pid_t id;                    /* 0 while it is free */
    uint32_t serial;             /* changes with the thread */
    struct tim_thread *recorder; /* NULL until it has a tree */
    int64_t began_ns;            /* by the monotonic clock */
    int64_t wall_owed_ns;        /* time that it was seen running, for its next sample */
    struct tim_watch *watch;     /* blocked.c */

    /* Under tim_lock. */
    struct tim_thread_timers timers;
    bool is_adopted; /* the thread itself knows of this */

    uint32_t epoch;
    int64_t period_ns; /* that its timers were started with; 0 if they are stopped */
    void *routine;     /* what it was created to run, or NULL */

    /* sample.c */
    int64_t charged_until_ns; /* by its CPU clock */
    int64_t user_ns;          /* measured by the event, and not charged yet */
    int64_t ticks_ns;
    int64_t user_ticks_ns;
    int64_t own_code_ns;
    uint64_t rest_until_tick;

    /* disguise.c */
    uint64_t blocked_with; /* the mask in which the program believes our signal to be, or 0 */
    bool stands_aside;     /* the program's own signal is pending, so it is really blocked */

    /* signal_stack.c */
    char *stack;
    stack_t programs_stack;
};

/* 0 while sampling is off. */
extern TIM_HIDDEN int64_t tim_sample_period_ns;

struct tim_sampled_thread *tim_sampled_first(void);
/* NULL if the calling thread has not been adopted in this process. */
struct tim_sampled_thread *tim_sampled_self(void);
/* Makes the calling thread a sampled one. `context` is that of the running signal handler, or NULL.
 * Returns NULL if it cannot be one, or not now. */
struct tim_sampled_thread *tim_sampled_adopt(void *context);
/* Starts or stops the calling thread's timers, to agree with the period and with `stands_aside`. */
void tim_sampled_retune(struct tim_sampled_thread *own);
void tim_sampled_refine(struct tim_sampled_thread *own);
/* When sampling is switched on: signals every thread, which then adopts or retunes itself. */
void tim_sampled_start_all(void);
void tim_sampled_end(struct tim_sampled_thread *own);
/* For a thread that ended before it was adopted. */
void tim_sampled_forget(struct tim_sampled_thread *thread, uint32_t serial);
/* In a forked child, whose only thread this is. */
void tim_sampled_after_fork(void);

#endif
