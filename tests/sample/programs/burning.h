/* Work of a known size, for the tests of call-stack sampling. */
#ifndef TESTS_BURNING_H
#define TESTS_BURNING_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/wait.h>

#include "scenario.h"
#include "threading.h"

/* A function that keeps its own frame and its name. */
#define FRAME __attribute__((noinline, used))
#define NO_TAIL_CALL() __asm__ volatile("")

static inline double thread_seconds(void)
{
    return seconds_on(CLOCK_THREAD_CPUTIME_ID);
}

#ifdef __x86_64__
#define SQUARE "imul %0, %0"
#else
#define SQUARE "mul %0, %0, %0"
#endif

static inline __attribute__((always_inline)) void spin(long rounds)
{
    for (long i = 0, product = 1; i < rounds; i++)
        __asm__ volatile(SQUARE ";" SQUARE : "+r"(product));
}

/* Repeats a statement for this much CPU time, and seldom reads that clock. On a crowded processor
 * the kernel ends a thread's turn in that call, so that it can stay between the ticks for long. */
#define FOR_CPU_SECONDS(seconds)                                                                \
    for (double end = thread_seconds() + (seconds), left; (left = end - thread_seconds()) > 0;) \
        for (double stop = seconds_on(CLOCK_MONOTONIC) + left; seconds_on(CLOCK_MONOTONIC) < stop;)

static FRAME void burn(double seconds)
{
    FOR_CPU_SECONDS(seconds)
        spin(50000);
}

/* The tests read these lines as what the clocks say. */
static inline void tell(const char *name, double seconds)
{
    dprintf(STDOUT_FILENO, "%s %.6f\n", name, seconds);
}

static inline void block_everything(void)
{
    sigset_t all;
    sigfillset(&all);
    CHECK(pthread_sigmask(SIG_BLOCK, &all, NULL) == 0);
}

#endif
