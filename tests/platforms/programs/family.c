/* A thread and a forked child, with markers or without. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef MARKS
#include <timemory/timemory.h>
#else
#define timemory_push_region(name) ((void) (name), (void) getppid())
#define timemory_pop_region(name) ((void) 0)
#endif

static void *lap(void *name)
{
    timemory_push_region(name);
    timemory_pop_region(name);
    return NULL;
}

int main(void)
{
    lap("work");
    timemory_push_region("work");
    pthread_t thread;
    if (pthread_create(&thread, NULL, lap, "thread") != 0 || pthread_join(thread, NULL) != 0)
        return 1;
    if (fork() == 0) {
        lap("child");
        exit(0);
    }
    int status = 1;
    wait(&status);
    timemory_pop_region("work");
    return status != 0;
}
