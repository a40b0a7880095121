/* What sampling call stacks at 1 kHz costs, beside gperftools and perf where they are installed.
 *
 * The work is a tight loop, 20 calls deep, that reads the clock. Whatever interrupts it shows as a
 * gap between two readings, and the cost is the share of time lost in gaps, less that of a run
 * without a profiler. Unlike a run time, this does not move with the processor's speed. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

#include "measure.h"

#define DEPTH 20
#define SHORTEST_GAP 0.5e-6
#define LONGEST_GAP 200e-6 /* a longer one is another process's turn */
#define ROUND_SECONDS 0.1
#define ROUNDS 9
#define TURNS 3

static __attribute__((noinline)) double lose_time(int depth)
{
    if (depth > 0) {
        volatile double loss = lose_time(depth - 1);
        return loss;
    }
    double lost = 0, elapsed = 0;
    for (double before = seconds_now(); elapsed < ROUND_SECONDS;) {
        double now = seconds_now();
        double step = now - before < LONGEST_GAP ? now - before : 0;
        elapsed += step;
        lost += step > SHORTEST_GAP ? step : 0;
        before = now;
    }
    return lost / elapsed;
}

static int by_share(const void *left, const void *right)
{
    double difference = *(const double *) left - *(const double *) right;
    return (difference > 0) - (difference < 0);
}

static void do_nothing(int number)
{
    (void) number;
}

/* The least that any profiler pays on this machine for being signalled at this rate. */
static void start_bare_timer(void)
{
    signal(SIGALRM, do_nothing);
    setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 1000 }, { 0, 1000 } }, NULL);
}

static void work(void)
{
    double rounds[ROUNDS];
    for (int i = 0; i < ROUNDS; i++)
        rounds[i] = lose_time(DEPTH);
    qsort(rounds, ROUNDS, sizeof *rounds, by_share);
    printf("%.6f\n", rounds[ROUNDS / 2]);
}

static const struct {
    const char *title;
    const char *required;
    const char *launcher;
} contenders[] = {
    { "No profiler", "-", "" },
    { "A bare timer and an empty handler", "-", "BARE_TIMER=1" },
    { "timemory run --sample", "2", "\"$TIMEMORY\" run --sample -o timemory-sampling-output" },
    { "timemory run --sample=250", "-",
      "\"$TIMEMORY\" run --sample=250 -o timemory-sampling-output" },
    { "timemory run --sample-wall", "-",
      "\"$TIMEMORY\" run --sample-wall -o timemory-sampling-output" },
#ifdef GPERFTOOLS
    { "gperftools, which gets the kernel's tick rate", "-",
      "CPUPROFILE=sampling.prof CPUPROFILE_FREQUENCY=1000 LD_PRELOAD=" GPERFTOOLS },
#endif
#ifdef PERF
    { "perf record, frame pointers", "-", PERF " record -qNB -F 1000 -g -o sampling.perf" },
    { "perf record, unwind tables", "-",
      PERF " record -qNB -F 1000 --call-graph dwarf -o sampling.perf" },
#endif
};

#define CONTENDERS (sizeof contenders / sizeof *contenders)

/* 1 if it did not run. */
static double share_under(const char *launcher)
{
    char command[1024];
    char line[64] = "";
    snprintf(command, sizeof command, "%s \"$WORK\" work 2>/dev/null", launcher);
    FILE *output = popen(command, "r"); /* NOLINT(cert-env33-c): the commands are our own */
    if (!output)
        return 1;
    int has_line = fgets(line, sizeof line, output) != NULL;
    return pclose(output) == 0 && has_line ? strtod(line, NULL) : 1;
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        if (getenv("BARE_TIMER"))
            start_bare_timer();
        work();
        return 0;
    }
    setenv("WORK", argv[0], 1);
    setenv("TIMEMORY", COMMAND, 1);
    double best[CONTENDERS];
    for (int turn = 0; turn < TURNS; turn++) {
        for (size_t i = 0; i < CONTENDERS; i++) {
            double share = share_under(contenders[i].launcher);
            best[i] = turn == 0 || share < best[i] ? share : best[i];
        }
    }
    remove("sampling.prof");
    remove("sampling.perf");
    remove("sampling.perf.old");
    printf("\n| Sampling at 1 kHz | Cost, %% | Required |\n|---|---|---|\n");
    for (size_t i = 1; i < CONTENDERS; i++) {
        if (best[i] < 1)
            printf("| %s | %.2f | %s |\n", contenders[i].title, 100 * (best[i] - best[0]),
                   contenders[i].required);
        else
            printf("| %s | did not run | %s |\n", contenders[i].title, contenders[i].required);
    }
    return 0;
}
