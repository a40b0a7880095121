#include "rounds.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#ifdef WITH_GPTL
#include <gptl.h>
#endif

/* The workloads take turns too, so that a noisy spell does not cover all rounds of one. */
#define TURNS 40
#define ROUNDS 8 /* in a turn */

uint16_t random_order[16 * REGIONS];
const uint16_t *order = random_order;

static void set_paused(bool paused)
{
    paused ? timemory_pause() : timemory_resume();
#ifdef WITH_GPTL
    paused ? GPTLdisable() : GPTLenable();
#endif
}

static void pin_to(int nth)
{
    static cpu_set_t allowed;
    if (nth == 0)
        sched_getaffinity(0, sizeof allowed, &allowed);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (CPU_ISSET(cpu, &allowed) && nth-- == 0) {
            cpu_set_t one;
            CPU_ZERO(&one);
            CPU_SET(cpu, &one);
            sched_setaffinity(0, sizeof one, &one);
        }
    }
}

/* The second thread runs this, and then sets it to NULL. */
static loop *_Atomic shared_loop;
static atomic_bool done;

static void *second_thread(void *unused)
{
    pin_to(1);
    while (!done) {
        loop *run = shared_loop;
        if (run) {
            run();
            shared_loop = NULL;
        }
    }
    return unused;
}

/* With two threads, the time until both have finished. */
static double time_round(loop *run, bool two_threads)
{
    shared_loop = two_threads ? run : NULL;
    double start = seconds_now();
    run();
    while (shared_loop)
        continue;
    return seconds_now() - start;
}

static void take_turn(const struct workload *workload, double *best)
{
    pthread_t thread;
    done = false;
    if (workload->two_threads && pthread_create(&thread, NULL, second_thread, NULL) != 0)
        exit(1);
    set_paused(workload->paused);
    for (int round = 0; round < (workload->two_threads ? 10 * ROUNDS : ROUNDS); round++) {
        order = random_order + round % 16 * REGIONS;
        for (int column = 0; column < COLUMNS; column++) {
            /* The first pass brings the contender's tables back into the caches. */
            for (int pass = 0; pass < 2 && workload->loops[column]; pass++) {
                keep_best(&best[column],
                          time_round(workload->loops[column], workload->two_threads));
                order = random_order + (round + 8) % 16 * REGIONS;
            }
        }
    }
    done = true;
    if (workload->two_threads)
        pthread_join(thread, NULL);
}

void time_workload(const struct workload *workload, int turns, double *best)
{
    pin_to(0);
    for (int turn = 0; turn < turns; turn++)
        take_turn(workload, best);
}

static void print_row(const struct workload *workload, const double *best)
{
    printf("  %-37s %8.1f %8.1f", workload->title, best[FLOOR_COLUMN] * 1e9 / REGIONS,
           best[OUR_COLUMN] * 1e9 / REGIONS);
    printf(" %8.2f %8s", best[OUR_COLUMN] / best[FLOOR_COLUMN], workload->required);
    for (int column = OUR_COLUMN + 1; column < COLUMNS; column++)
        workload->loops[column] ? printf(" %7.2f", best[column] / best[FLOOR_COLUMN])
                                : printf(" %7s", "-");
    printf("\n");
}

void compare(const char *title, const struct workload *workloads, size_t count)
{
    double(*best)[COLUMNS] = calloc(count, sizeof *best);
    if (!best)
        exit(1);
    pin_to(0);
    printf("%-39s %8s %8s %8s %8s %7s %7s\n", title, "floor ns", "ours ns", "floors", "required",
           "GPTL", "Caliper");
    for (int turn = 0; turn < TURNS; turn++)
        for (size_t i = 0; i < count; i++)
            take_turn(&workloads[i], best[i]);
    for (size_t i = 0; i < count; i++)
        print_row(&workloads[i], best[i]);
    free(best);
}
