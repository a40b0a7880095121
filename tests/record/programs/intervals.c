/* Programs whose work changes over time. Those that print say when, in seconds since 1970. */
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

#include "scenario.h"

static long naps_for(const char *name, long ms, double seconds)
{
    long count = 0;
    for (double end = seconds_on(CLOCK_REALTIME) + seconds; seconds_on(CLOCK_REALTIME) < end;
         count++) {
        timemory_push_region(name);
        nap_ms(ms);
        timemory_pop_region(name);
    }
    return count;
}

static void slow_down(void)
{
    timemory_push_region("main");
    long fast = naps_for("step", 2, 1);
    double moment = seconds_on(CLOCK_REALTIME);
    long slow = naps_for("step", 25, 1);
    printf("%.6f %ld %ld\n", moment, fast, slow);
    fflush(stdout);
    if (scenario_arguments[0])
        raise(SIGKILL);
    timemory_pop_region("main");
}

static void steady(void)
{
    naps_for("step", 1, atof(scenario_arguments[0]));
}

static void *spin(void *seconds)
{
    for (double end = seconds_on(CLOCK_REALTIME) + *(double *) seconds;
         seconds_on(CLOCK_REALTIME) < end; nap_ms(1))
        laps("spin", 2000);
    return NULL;
}

static void *visit(void *unused)
{
    laps("visit", 3);
    return unused;
}

/* Two threads keep their cells changing while 400 others come and go. */
static void threads(void)
{
    double seconds = 0.5;
    pthread_t spinners[2], visitor;
    laps("first", 1);
    for (int i = 0; i < 2; i++)
        CHECK(pthread_create(&spinners[i], NULL, spin, &seconds) == 0);
    for (int i = 0; i < 400; i++, nap_ms(1))
        CHECK(pthread_create(&visitor, NULL, visit, NULL) == 0 && pthread_join(visitor, NULL) == 0);
    for (int i = 0; i < 2; i++)
        pthread_join(spinners[i], NULL);
}

static void late_child(void)
{
    naps_for("parent", 2, 0.5);
    printf("%.6f ", seconds_on(CLOCK_REALTIME));
    fflush(stdout);
    if (fork() == 0) {
        long count = naps_for("child", 2, 0.6);
        printf("%.6f %ld\n", seconds_on(CLOCK_REALTIME), count);
        exit(0);
    }
    CHECK(wait(NULL) > 0);
    naps_for("parent", 2, 0.5);
}

static void clear(void)
{
    laps("step", 50);
    laps("gone", 50);
    nap_ms(400);
    printf("%.6f\n", seconds_on(CLOCK_REALTIME));
    timemory_results_clear(NULL);
    nap_ms(200); /* edges pass while the thread has not yet zeroed its cells */
    laps("step", 70);
    nap_ms(200);
    laps("step", 30);
}

static void many_rows(void)
{
    for (int round = 0; round < 3; round++, nap_ms(200))
        for (int i = 0; i < 200; i++) {
            char name[16];
            snprintf(name, sizeof name, "row%d", i);
            laps(name, 1);
        }
}

static void writes(void)
{
    FILE *file = fopen("data", "w");
    CHECK(file);
    timemory_push_region("outer");
    for (int i = 0; i < 50; i++, nap_ms(8)) {
        timemory_push_region("inner");
        CHECK(write(fileno(file), "0123456789", 10) == 10);
        timemory_pop_region("inner");
    }
    timemory_pop_region("outer");
    fclose(file);
}

static void main_thread_exits(void)
{
    naps_for("step", 1, 0.1);
    pthread_exit(NULL);
}

SCENARIO_MAIN(SCENARIO(slow_down), SCENARIO(steady), SCENARIO(threads), SCENARIO(late_child),
              SCENARIO(clear), SCENARIO(many_rows), SCENARIO(writes), SCENARIO(main_thread_exits))
