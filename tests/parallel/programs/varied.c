/* A rank whose regions, threads and allocations depend on its number. It uses no MPI. */
#include <pthread.h>
#include <sched.h>

#include "scenario.h"

static int rank;

static void *work(void *unused)
{
    for (int i = 0; i < 50 + 10 * rank; i++) {
        timemory_push_region("work");
        void *volatile block = malloc(100 * (size_t) rank + i + 1);
        free(block);
        for (volatile int spin = i * i; spin > 0; spin--)
            continue;
        timemory_pop_region("work");
    }
    return unused;
}

static void job(void)
{
    rank = (int) number_argument(0);
    timemory_push_region("main");
    work(NULL);
    for (int i = 0; i < rank % 3; i++) {
        pthread_t id;
        CHECK(pthread_create(&id, NULL, work, NULL) == 0 && pthread_join(id, NULL) == 0);
    }
    laps(rank % 2 ? "odd" : "even", rank + 1);
    timemory_pop_region("main");
}

static void *show_processors(void *unused)
{
    cpu_set_t set;
    laps("pinned", 1);
    CHECK(sched_getaffinity(0, sizeof set, &set) == 0);
    printf("%d %d\n", CPU_COUNT(&set), sched_getcpu());
    return unused;
}

static void pinned(void)
{
    pthread_t id;
    show_processors(NULL);
    CHECK(pthread_create(&id, NULL, show_processors, NULL) == 0 && pthread_join(id, NULL) == 0);
}

static void left_open(void)
{
    timemory_push_region("open");
}

SCENARIO_MAIN(SCENARIO(job), SCENARIO(pinned), SCENARIO(left_open))
