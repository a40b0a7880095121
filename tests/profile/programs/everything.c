/* Puts every kind of record into a profile. With an argument it is killed, not finished. */
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

#include "scenario.h"

static void *work(void *unused)
{
    laps("task", 50);
    return unused;
}

int main(int argc, char **argv)
{
    timemory_init_library(argc, argv);
    timemory_push_region("main");
    for (int count = 1; count <= 1000; count *= 10) {
        char name[32];
        snprintf(name, sizeof name, "laps_%d", count);
        laps(name, count);
    }
    timemory_push_components("wall_clock, trip_count, thread_cpu_util");
    laps("several", 40);
    timemory_pop_components();

    timemory_push_region("parallel");
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, work, NULL) == 0 && pthread_join(thread, NULL) == 0);
    timemory_pop_region("parallel");

    pid_t child = fork();
    if (child == 0) {
        laps("child", 2);
        exit(0);
    }
    CHECK(waitpid(child, NULL, 0) == child);
    timemory_push_region("unfinished");
    nap_ms(20);
    laps("last", 1);
    if (argc > 1)
        raise(SIGKILL);
    return 0;
}
