/* Killed with one thread ended, one stuck in a region and one between regions. */
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>

#include "scenario.h"

static sem_t arrived;

static void *end_early(void *unused)
{
    laps("early", 1);
    return unused;
}

static void *stay(void *unused)
{
    sem_post(&arrived);
    pause();
    return unused;
}

static void *get_stuck(void *unused)
{
    timemory_push_region("work");
    nap_ms(20);
    timemory_push_region("lock\x1b[2J");
    return stay(unused);
}

static void *idle(void *unused)
{
    laps("task", 1);
    return stay(unused);
}

int main(void)
{
    pthread_t thread;
    sem_init(&arrived, 0, 0);
    timemory_push_region("main");
    CHECK(pthread_create(&thread, NULL, end_early, NULL) == 0);
    pthread_join(thread, NULL);
    CHECK(pthread_create(&thread, NULL, get_stuck, NULL) == 0);
    sem_wait(&arrived);
    CHECK(pthread_create(&thread, NULL, idle, NULL) == 0);
    sem_wait(&arrived);
    nap_ms(30);
    timemory_push_region("join");
    raise(SIGKILL);
}
