/* OpenMP constructs with known counts and times, on three threads. */
#include <omp.h>
#include <stdint.h>

#ifndef MARKED
#define TIMEMORY_DISABLED
#endif
#include "scenario.h"

static void uneven(void)
{
    for (int round = 0; round < 2; round++) {
#pragma omp parallel num_threads(3) /* uneven */
        nap_ms(omp_get_thread_num() == 1 ? 150 : 1);
        nap_ms(300); /* the workers are still in their barrier */
    }
}

static void constructs(void)
{
    long sum = 0;
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(3)
    {
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 6; i++) {
#pragma omp critical
            sum += i;
        }
        omp_set_lock(&lock);
        sum += 100 + omp_test_lock(&lock) * 0;
        omp_unset_lock(&lock);
#pragma omp barrier
#pragma omp single
        {
            for (int i = 0; i < 5; i++) {
#pragma omp task
                nap_ms(1);
            }
#pragma omp taskwait
        }
    }
#pragma omp parallel for num_threads(3) schedule(guided) reduction(+ : sum)
    for (int i = 0; i < 100; i++)
        sum += i;
#pragma omp parallel num_threads(3) reduction(task, + : sum)
    sum++;
    printf("%ld\n", sum);
}

static void late_tasks(void)
{
#pragma omp parallel num_threads(3)
    if (omp_get_thread_num() == 0) {
        for (int i = 0; i < 6; i++) {
#pragma omp task
            nap_ms(100);
        }
    }
}

static void copied(void)
{
#pragma omp parallel num_threads(3)
    {
        int ms;
#pragma omp single copyprivate(ms)
        ms = 1;
        nap_ms(ms);
    }
}

static void nested(void)
{
    omp_set_max_active_levels(2);
    for (int round = 0; round < 20; round++) {
#pragma omp parallel num_threads(2)
        {
            timemory_push_region("outer");
#pragma omp parallel num_threads(2)
            laps("inner", 1);
#pragma omp parallel if (0)
            laps("alone", 1);
            timemory_pop_region("outer");
        }
    }
}

/* Teams that one thread releases are soon taken by another. */
static void nested_often(void)
{
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(4)
    for (int round = 0; round < 1000; round++) {
#pragma omp parallel num_threads(2)
        laps("inner", 1);
    }
}

static void short_region(void)
{
#pragma omp parallel num_threads(3)
    laps("body", 1);
}

static void parents(void)
{
    for (int round = 0; round < 200; round++) {
        timemory_push_region(round % 2 ? "odd" : "even");
        short_region();
        timemory_pop_region(round % 2 ? "odd" : "even");
    }
}

static volatile int sink;

__attribute__((noinline)) static void ends_in_region(void)
{
#pragma omp parallel num_threads(2) /* tail */
    sink = 1;
}

static void tail_calls(void)
{
    omp_set_max_active_levels(2);
    ends_in_region();
    ends_in_region();
#pragma omp parallel num_threads(2) /* outer */
    {
#pragma omp parallel num_threads(2) /* inner */
        {
#pragma omp for schedule(dynamic)
            for (int i = 0; i < 4; i++)
                sink = i;
        }
    }
}

static void helpers(void)
{
#pragma omp target nowait
    nap_ms(1);
#pragma omp taskwait
    ends_in_region();
}

static void league(void)
{
#pragma omp teams num_teams(2)
    ends_in_region();
}

#ifdef MARKED
uint64_t timemory_start_ompt(void);
uint64_t timemory_stop_ompt(uint64_t id);

static void started(void)
{
    uint64_t first = timemory_start_ompt(), second = timemory_start_ompt();
    short_region();
    int left = (int) timemory_stop_ompt(first);
    short_region();
    printf("%d %d %d %d\n", (int) first, (int) second, left, (int) timemory_stop_ompt(second));
    short_region();
}
#else
static void started(void)
{
}
#endif

SCENARIO_MAIN(SCENARIO(uneven), SCENARIO(constructs), SCENARIO(late_tasks), SCENARIO(nested),
              SCENARIO(nested_often), SCENARIO(parents), SCENARIO(started), SCENARIO(copied),
              SCENARIO(tail_calls), SCENARIO(helpers), SCENARIO(league))
