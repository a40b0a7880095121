/* The whole of a program that acts out its arguments, but for `act_other`. The monotonic clock
 * moves only when told to, so with TIMEMORY_CLOCK=monotonic every elapsed time is known exactly.
 * Each thread has a clock of its own, so those that it starts in turn seem to run together.
 *
 *   +label -label   push, pop               123    let that many nanoseconds pass
 *   { ... }         on a new thread */
#ifndef TESTS_ACTOR_H
#define TESTS_ACTOR_H

#include <pthread.h>
#include <sys/syscall.h>

#include "scenario.h"

static __thread long long now_ns = 1000000000;
static long long spawned_at_ns;
static long long used_ns; /* with ACTS_CPU_TIME, the process's CPU clock */
static char **next_word;

/* False for a word that the program does not know. */
static bool act_other(const char *word);

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (clock != CLOCK_MONOTONIC && !(ACTS_CPU_TIME && clock == CLOCK_PROCESS_CPUTIME_ID))
        return (int) syscall(SYS_clock_gettime, clock, time);
    long long ns = clock == CLOCK_MONOTONIC ? now_ns : used_ns;
    *time = (struct timespec){ ns / 1000000000, ns % 1000000000 };
    return 0;
}

static void *act(void *is_worker)
{
    if (is_worker)
        now_ns = spawned_at_ns;
    for (const char *word; *next_word && *(word = *next_word++) != '}';) {
        if (word[0] == '+') {
            timemory_push_region(word + 1);
        } else if (word[0] == '-') {
            timemory_pop_region(word + 1);
        } else if (word[0] == '{') {
            pthread_t thread;
            spawned_at_ns = now_ns;
            CHECK(pthread_create(&thread, NULL, act, &spawned_at_ns) == 0);
            pthread_join(thread, NULL);
        } else if (!act_other(word)) {
            now_ns += atoll(word);
        }
    }
    return NULL;
}

int main(int argc, char **argv)
{
    timemory_init_library(argc, argv);
    next_word = argv + 1;
    act(NULL);
    return 0;
}

#endif
