/* Work whose timeline is known. */
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "scenario.h"

#define MEGABYTE 1000000

static void print_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    printf("%lld\n", now.tv_sec * 1000000000LL + now.tv_nsec);
}

/* Each marker is between two times that are printed. */
static void naps(void)
{
    for (long ms = 5; ms <= 45; ms += 20) {
        print_time();
        timemory_push_region("nap");
        print_time();
        nap_ms(ms);
        print_time();
        timemory_pop_region("nap");
        print_time();
        nap_ms(10);
    }
}

/* The labels count the laps, as far as 7 does. */
static void numbered_laps(long count)
{
    for (long i = 0; i < count; i++)
        laps((char[]){ (char) ('0' + i % 7), '\0' }, 1);
}

static void numbered(void)
{
    timemory_push_region("main");
    numbered_laps(number_argument(0));
    timemory_pop_region("main");
}

static void killed(void)
{
    timemory_push_region("main");
    numbered_laps(number_argument(0));
    timemory_push_region("stuck");
    raise(SIGKILL);
}

static void crashing(void)
{
    timemory_push_region("main");
    laps("step", 100);
    abort();
}

static void endless(void)
{
    timemory_push_region("main");
    numbered_laps(100000);
    CHECK(puts("running") >= 0 && fflush(stdout) == 0);
    for (alarm(60);;) {
        timemory_push_region("round");
        numbered_laps(7);
        timemory_pop_region("round");
    }
}

static void *work(void *count)
{
    laps("work", (long) count);
    return NULL;
}

/* So many rounds of so many threads, with so many laps each. */
static void threads(void)
{
    timemory_push_region("main");
    for (long round = 0; round < number_argument(0); round++) {
        pthread_t team[8] = { 0 };
        for (long i = 0; i < number_argument(1); i++)
            CHECK(pthread_create(&team[i], NULL, work, (void *) number_argument(2)) == 0);
        for (long i = 0; i < number_argument(1); i++)
            CHECK(pthread_join(team[i], NULL) == 0);
    }
    timemory_pop_region("main");
}

static void forking(void)
{
    timemory_push_region("main");
    laps("before", 50);
    pid_t child = fork();
    laps(child ? "parent" : "child", 500);
    int status = 0;
    CHECK(!child || (waitpid(child, &status, 0) == child && status == 0));
    timemory_push_region("before");
    timemory_pop_region("before");
    timemory_pop_region("main");
}

static void growing(void)
{
    for (int i = 0; i < 3; i++) {
        timemory_push_region("grow");
        CHECK(mmap(NULL, 20 * MEGABYTE, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) != MAP_FAILED);
        timemory_pop_region("grow");
    }
    timemory_push_region("many laps");
    timemory_push_components("wall_clock");
    laps("lap", number_argument(0));
    timemory_pop_components();
    timemory_pop_region("many laps");
}

static double height;

static void record_height(struct timemory_instance *instance)
{
    instance->result[0].real = height;
}

static void climbing(void)
{
    static const struct timemory_value metres = { .unit = "m",
                                                  .unit_size = 0.5,
                                                  .type = TIMEMORY_TYPE_REAL };
    static const struct timemory_component altimeter = {
        .size = sizeof altimeter,
        .name = "altimeter",
        .description = "How high we are",
        .value_count = 1,
        .values = &metres,
        .operations[TIMEMORY_RECORD] = record_height,
    };
    CHECK(timemory_component_register(&altimeter) >= 0);
    timemory_push_components("altimeter");
    timemory_push_region("climb");
    for (int i = 0; i < 3; i++) {
        timemory_push_region("pitch");
        height += 1.25;
        timemory_pop_region("pitch");
    }
    timemory_pop_region("climb");
}

static void bundled(void)
{
    struct timemory_bundle_type type = TIMEMORY_BUNDLE_TYPE(scenario_arguments[0]);
    for (int i = 0; i < 3; i++) {
        struct timemory_bundle bundle;
        timemory_bundle_begin(&bundle, &type, "bundled");
        for (struct timemory_instance *member = NULL;
             i == 0 && (member = timemory_bundle_next(&bundle, member));)
            puts(member->component->name);
        timemory_bundle_end(&bundle);
    }
}

static void labelled(void)
{
    for (char **label = scenario_arguments; *label; label++)
        laps(*label, 1);
}

/* For a stored profile: a ring that has turned, a worker, overlapping laps and counters. */
static void everything(void)
{
    timemory_push_region("main");
    numbered_laps(700);
    pthread_t worker;
    CHECK(pthread_create(&worker, NULL, work, (void *) 3) == 0 && pthread_join(worker, NULL) == 0);
    timemory_push_region("first");
    timemory_push_region("second");
    timemory_pop_region("first");
    timemory_pop_region("second");
    climbing();
    timemory_pop_components();
    if (scenario_arguments[0])
        raise(SIGKILL);
    timemory_pop_region("main");
}

SCENARIO_MAIN(SCENARIO(naps), SCENARIO(numbered), SCENARIO(killed), SCENARIO(crashing),
              SCENARIO(endless), SCENARIO(threads), SCENARIO(forking), SCENARIO(growing),
              SCENARIO(climbing), SCENARIO(bundled), SCENARIO(labelled), SCENARIO(everything))
