/* Threads and child processes for test programs. Any failure ends the program. */
#ifndef TESTS_THREADING_H
#define TESTS_THREADING_H

#include <pthread.h>
#include <sys/wait.h>

#include "scenario.h"

static inline pthread_t start_thread(void *(*work)(void *), void *argument)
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
    join(start_thread(work, argument));
}

static inline void on_threads(int count, void *(*work)(void *) )
{
    pthread_t threads[16];
    CHECK(count <= 16);
    for (int i = 0; i < count; i++)
        threads[i] = start_thread(work, NULL);
    for (int i = 0; i < count; i++)
        join(threads[i]);
}

/* It must exit with 0. */
static inline void wait_for(pid_t child)
{
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

/* True in the child, which must exit; the parent returns once it has. */
static inline bool is_forked_child(void)
{
    pid_t child = fork();
    if (child != 0)
        wait_for(child);
    return child == 0;
}

static inline void in_another_process(void (*work)(void))
{
    if (is_forked_child()) {
        work();
        exit(0);
    }
}

#endif
