/* Parallel loops, on OpenMP if it is compiled in and on a pool of threads if not. The arguments
 * after the scenario are the loop's body, how many rounds there are and each loop's length. */
#include <pthread.h>

#include "scenario.h"

#define THREADS 4

static long argument(int number)
{
    return strtol(scenario_arguments[number], NULL, 10);
}

static void body(void)
{
    const char *shape = scenario_arguments[0];
    timemory_push_region("a");
    if (strcmp(shape, "nested") == 0)
        laps("b", 1);
    timemory_pop_region("a");
    if (strcmp(shape, "row") == 0) {
        TIMEMORY_REGION("b");
    }
}

#ifdef _OPENMP
static void parallel_loop(void)
{
    long length = argument(2);
#pragma omp parallel for num_threads(THREADS) schedule(static)
    for (long i = 0; i < length; i++)
        body();
}
#else
static pthread_barrier_t barrier;

static void take_a_share(void)
{
    pthread_barrier_wait(&barrier);
    for (long i = argument(2) / THREADS; i > 0; i--)
        body();
    pthread_barrier_wait(&barrier);
}

static void *serve(void *unused)
{
    for (;;)
        take_a_share();
    return unused;
}

static void parallel_loop(void)
{
    static pthread_t pool[THREADS];
    if (!pool[1]) {
        pthread_barrier_init(&barrier, NULL, THREADS);
        for (int i = 1; i < THREADS; i++)
            CHECK(pthread_create(&pool[i], NULL, serve, NULL) == 0);
    }
    take_a_share();
}
#endif

static void loop_inside(const char *name)
{
    timemory_push_region(name);
    parallel_loop();
    timemory_pop_region(name);
}

static void alternating(void)
{
    for (long round = 0; round < argument(1); round++) {
        loop_inside("x");
        loop_inside("y");
    }
}

static void at_every_level(void)
{
    for (long round = 0; round < argument(1); round++) {
        parallel_loop();
        timemory_push_region("x");
        parallel_loop();
        loop_inside("y");
        parallel_loop();
        timemory_pop_region("x");
    }
}

SCENARIO_MAIN(SCENARIO(alternating), SCENARIO(at_every_level))
