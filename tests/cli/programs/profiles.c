/* Leaves the profiles that the tests of `timemory report` read. */
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

#include "scenario.h"

static void nap_in(const char *name, long ms)
{
    timemory_push_region(name);
    nap_ms(ms);
    timemory_pop_region(name);
}

/* A lap for each argument. */
static void labels(void)
{
    for (char **label = scenario_arguments; *label; label++)
        laps(*label, 1);
}

static void nested(void)
{
    timemory_push_region("main");
    timemory_push_region("step");
    laps("inner", 1234);
    nap_in("nap", 10);
    timemory_pop_region("step");
    laps("last", 2);
    timemory_pop_region("main");
}

static void deep(void)
{
    long depth = number_argument(0);
    for (long i = 0; i < depth; i++)
        timemory_push_region("recurse");
    for (long i = 0; i < depth; i++)
        timemory_pop_region("recurse");
    laps("after", 1);
}

static void many_rows(void)
{
    for (long i = 0; i < number_argument(0); i++) {
        char label[32];
        snprintf(label, sizeof label, "row %ld", i);
        laps(label, 1);
    }
}

static void *work(void *ms)
{
    nap_in("work", *(long *) ms);
    laps("tidy", 1);
    return NULL;
}

static void work_on_new_thread(long ms)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, work, &ms) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
}

/* The main thread and then the given number of others work for the given time each. */
static void threads(void)
{
    long ms = number_argument(1);
    timemory_push_region("main");
    work(&ms);
    for (long i = 0; i < number_argument(0); i++)
        work_on_new_thread(ms);
    timemory_pop_region("main");
}

static void killed(void)
{
    timemory_push_region("main");
    laps("step", 3);
    timemory_push_region("step");
    timemory_push_region("stuck");
    nap_ms(20);
    laps("last event", 1);
    raise(SIGKILL);
}

/* Has a region open until its input ends. */
static void waiting(void)
{
    timemory_push_region("main");
    laps("step", 2);
    CHECK(write(STDOUT_FILENO, "ready\n", 6) == 6);
    CHECK(getchar() == EOF);
    timemory_pop_region("main");
}

/* Prints its pid and then its children's. Child n runs n laps; the argument says which is killed.
 */
static void forks(void)
{
    timemory_push_region("main");
    dprintf(STDOUT_FILENO, "%d\n", getpid());
    for (long n = 1; n <= 2; n++) {
        pid_t child = fork();
        CHECK(child >= 0);
        if (child == 0) {
            laps("child", n);
            if (n == number_argument(0))
                raise(SIGKILL);
            exit(0);
        }
        CHECK(waitpid(child, NULL, 0) == child);
        dprintf(STDOUT_FILENO, "%d\n", child);
    }
    timemory_pop_region("main");
}

/* Laps of 20 us to 4 ms. Prints, for each, a time that it cannot be below and one not above. */
static void known_laps(void)
{
    for (int i = 0; i < 200; i++) {
        double length = 20e-6 * (1 + i * 77 % 200), before = seconds_on(CLOCK_MONOTONIC);
        timemory_push_region("lap");
        double start = seconds_on(CLOCK_MONOTONIC), stop;
        while ((stop = seconds_on(CLOCK_MONOTONIC)) < start + length)
            continue;
        timemory_pop_region("lap");
        printf("%.9f %.9f\n", stop - start, seconds_on(CLOCK_MONOTONIC) - before);
    }
}

/* Touches 30 MB. */
static void memory(void)
{
    enum {
        SIZE = 30000000
    };
    timemory_push_region("touch");
    volatile char *bytes = malloc(SIZE);
    CHECK(bytes);
    for (long i = 0; i < SIZE; i += 1000)
        bytes[i] = 1;
    timemory_pop_region("touch");
    free((void *) bytes);
}

static void busy(void)
{
    laps("tiny", 2000000);
}

static void leak(void)
{
    static void *volatile kept;
    timemory_push_region("main");
    timemory_push_region("leak");
    CHECK((kept = malloc(5000000)));
    timemory_pop_region("leak");
    timemory_pop_region("main");
}

static void nothing(void)
{
    timemory_named_init_library("nothing");
}

SCENARIO_MAIN(SCENARIO(labels), SCENARIO(nested), SCENARIO(deep), SCENARIO(many_rows),
              SCENARIO(threads), SCENARIO(killed), SCENARIO(waiting), SCENARIO(forks),
              SCENARIO(known_laps), SCENARIO(memory), SCENARIO(busy), SCENARIO(leak),
              SCENARIO(nothing))
