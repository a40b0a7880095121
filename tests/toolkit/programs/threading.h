/* What the programs on bundles, contexts and results share. */
#ifndef TESTS_TOOLKIT_THREADING_H
#define TESTS_TOOLKIT_THREADING_H

#include <pthread.h>
#include <sys/wait.h>

#include "scenario.h"

/* More laps than a row needs before the inlined path takes over. */
#define WARM 100

static inline pthread_t spawn(void *(*work)(void *), void *argument)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, work, argument) == 0);
    return thread;
}

static inline void join(pthread_t thread)
{
    CHECK(pthread_join(thread, NULL) == 0);
}

static inline void on_another_thread(void *(*work)(void *), void *argument)
{
    join(spawn(work, argument));
}

/* True in the child, which must exit; the parent returns once it has. */
static inline bool is_forked_child(void)
{
    pid_t child = fork();
    int status = 0;
    CHECK(child == 0 || (waitpid(child, &status, 0) == child && status == 0));
    return child == 0;
}

static inline double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double) now.tv_sec + 1e-9 * (double) now.tv_nsec;
}

#endif
