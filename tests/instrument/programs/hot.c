/* A tiny function that is called all the time, and a long one that is called rarely. */
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

#include "scenario.h"

#ifdef __clang__
#define FUNCTION __attribute__((noinline))
#else
#define FUNCTION __attribute__((noipa))
#endif

static __thread volatile long sink;

FUNCTION long tiny(long value)
{
    return value + sink;
}

FUNCTION void slow(void)
{
    for (int i = 0; i < 200000; i++)
        sink = sink + 1;
}

FUNCTION void *work(void *unused)
{
    for (int round = 0; round < 40; round++) {
        for (int i = 0; i < 50000; i++)
            sink = tiny(i) % 3;
        slow();
    }
    return unused;
}

static void alone(void)
{
    unsigned char before[64];
    memcpy(before, (void *) tiny, sizeof before);
    work(NULL);
    printf("%ld\n", sink);
    fprintf(stderr, "code %s\n", memcmp(before, (void *) tiny, sizeof before) ? "changed" : "kept");
}

static void threads(void)
{
    pthread_t ids[4];
    for (int i = 0; i < 4; i++)
        CHECK(pthread_create(&ids[i], NULL, work, NULL) == 0);
    for (int i = 0; i < 4; i++)
        pthread_join(ids[i], NULL);
}

static void killed(void)
{
    work(NULL);
    raise(SIGKILL);
}

static void forked(void)
{
    work(NULL);
    if (fork() == 0) {
        work(NULL);
        exit(0);
    }
    wait(NULL);
}

SCENARIO_MAIN(SCENARIO(alone), SCENARIO(threads), SCENARIO(killed), SCENARIO(forked))
