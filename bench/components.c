/* The cost of a region that measures the common set of components, beside its bare system calls. */
#include <sys/times.h>

#include "rounds.h"

#define COMMON_SET "wall_clock,cpu_clock,cpu_util,peak_rss"
#define LAPS 200 /* in a round */
#define ROUNDS 1000

/* cpu_clock and cpu_util share one call of times, and the latter needs the time beside it. */
static void read_all(const char *name)
{
    struct rusage usage;
    struct tms ticks;
    struct timespec now;
    getrusage(RUSAGE_THREAD, &usage);
    times(&ticks);
    clock_gettime(CLOCK_MONOTONIC, &now);
    read_counter(name);
}

static double time_laps(void (*begin)(const char *), void (*end)(const char *))
{
    double start = seconds_now();
    for (int i = 0; i < LAPS; i++) {
        begin("region");
        end("region");
    }
    return (seconds_now() - start) / LAPS;
}

int main(int argc, char **argv)
{
    setenv("TIMEMORY_COUT_OUTPUT", "off", 1);
    timemory_init_library(argc, argv);
    timemory_set_default(COMMON_SET);
    double bare = 0, ours = 0;
    for (int round = 0; round < ROUNDS; round++) {
        keep_best(&bare, time_laps(read_all, read_all));
        keep_best(&ours, time_laps(timemory_push_region, timemory_pop_region));
    }
    printf("%-39s %8s %8s %8s %8s\n", "One region, begin and end", "bare ns", "ours ns", "ratio",
           "required");
    printf("%-39s %8.0f %8.0f %8.2f %8s\n", COMMON_SET, bare * 1e9, ours * 1e9, ours / bare, "1.2");
    return 0;
}
