/* A program with its own clock_gettime, which can step back and never uses the cycle counter. */
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "scenario.h"

static long seconds_back;

__attribute__((no_sanitize("address", "thread", "undefined"))) int
clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    int result = (int) syscall(SYS_clock_gettime, clock_id, tp);
    tp->tv_sec += 1000 - seconds_back;
    return result;
}

static double now(void)
{
    struct timespec time;
    CHECK(syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &time) == 0);
    return (double) time.tv_sec + (double) time.tv_nsec / 1e9;
}

/* Prints the least and the most that the region can have lasted. */
static void timed_nap(void)
{
    double before = now();
    timemory_push_region("nap");
    double begun = now();
    nap_ms(50);
    double ending = now();
    timemory_pop_region("nap");
    printf("%.9f %.9f\n", ending - begun, now() - before);
}

static void steps_back(void)
{
    laps("stepped", 50);
    timemory_push_region("stepped");
    seconds_back += 100;
    timemory_pop_region("stepped");
    timed_nap();
    timemory_push_region("left open");
    seconds_back += 100;
}

static void has_no_counter(void)
{
    if (prctl(PR_SET_TSC, PR_TSC_SIGSEGV) != 0)
        exit(77);
    timed_nap();
}

SCENARIO_MAIN(SCENARIO(timed_nap), SCENARIO(steps_back), SCENARIO(has_no_counter))
