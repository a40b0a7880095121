/* The cost of one region, in floors: two bare reads of the cycle counter, timed in the same loop.
 * Every figure is the best of many short rounds, with the floor and all contenders taking turns. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include <timemory/library.h>

#include "measure.h"

#ifdef WITH_GPTL
#include <gptl.h>
#endif
#ifdef WITH_CALIPER
#include <caliper/cali.h>
#endif

/* The workloads take turns too, so that a noisy spell does not cover all rounds of one. */
#define TURNS 20
#define ROUNDS 8      /* in a turn */
#define REGIONS 20000 /* in a round */
#define NAMES 1000

static char names[NAMES][24];
/* Long enough that a branch predictor cannot learn it. */
static uint16_t random_order[16 * REGIONS];
static const uint16_t *order = random_order;

static inline void read_counter(const char *name)
{
#ifdef __x86_64__
    uint64_t now = __builtin_ia32_rdtsc();
#else
    double now = seconds_now();
#endif
    __asm__ volatile("" : : "g"(now), "r"(name));
}

#define ONE_NAME(begin, end)            \
    for (int i = 0; i < REGIONS; i++) { \
        begin(region, "region");        \
        end(region, "region");          \
    }

#define FIVE_NESTED(begin, end)             \
    for (int i = 0; i < REGIONS / 5; i++) { \
        begin(step, "time_step");           \
        begin(assemble, "assemble");        \
        end(assemble, "assemble");          \
        begin(solve, "solve");              \
        begin(multiply, "multiply");        \
        end(multiply, "multiply");          \
        begin(reduce, "reduce");            \
        end(reduce, "reduce");              \
        end(solve, "solve");                \
        end(step, "time_step");             \
    }

#define SIBLINGS(begin, end)                \
    for (int i = 0; i < REGIONS; i++) {     \
        const char *name = names[order[i]]; \
        begin(sibling, name);               \
        end(sibling, name);                 \
    }

#define LOOP(name, shape, begin, end) \
    static void name(void)            \
    {                                 \
        shape(begin, end)             \
    }

#define LOOPS(contender, begin, end)                  \
    LOOP(contender##_one, ONE_NAME, begin, end)       \
    LOOP(contender##_nested, FIVE_NESTED, begin, end) \
    LOOP(contender##_siblings, SIBLINGS, begin, end)

#define FLOOR(token, name) read_counter(name)
LOOPS(floor, FLOOR, FLOOR)

#define PUSH(token, name) timemory_push_region(name)
#define POP(token, name) timemory_pop_region(name)
LOOPS(ours, PUSH, POP)

#define SITE_END(token, name) TIMEMORY_REGION_END(token)
LOOP(site_one, ONE_NAME, TIMEMORY_REGION_BEGIN, SITE_END)
LOOP(site_nested, FIVE_NESTED, TIMEMORY_REGION_BEGIN, SITE_END)

#define RECORD_BEGIN(token, name) uint64_t token = timemory_get_begin_record(name)
#define RECORD_END(token, name) timemory_end_record(token)
LOOP(record_one, ONE_NAME, RECORD_BEGIN, RECORD_END)

#ifdef WITH_GPTL
#define GPTL_START(token, name) GPTLstart(name)
#define GPTL_STOP(token, name) GPTLstop(name)
LOOPS(gptl, GPTL_START, GPTL_STOP)
#define BY_GPTL(shape) gptl_##shape
#else
#define BY_GPTL(shape) NULL
#endif

#ifdef WITH_CALIPER
#define CALIPER_BEGIN(token, name) cali_begin_region(name)
#define CALIPER_END(token, name) cali_end_region(name)
LOOPS(caliper, CALIPER_BEGIN, CALIPER_END)
#define BY_CALIPER(shape) caliper_##shape
#else
#define BY_CALIPER(shape) NULL
#endif

#ifdef WITH_FORTRAN
/* In regions.f90. */
#define FORTRAN_LOOP(name)         \
    void name##_loop(int regions); \
    static void name(void)         \
    {                              \
        name##_loop(REGIONS);      \
    }
FORTRAN_LOOP(fortran_one)
FORTRAN_LOOP(fortran_nested)
FORTRAN_LOOP(fortran_padded)
FORTRAN_LOOP(fortran_record)
#endif

typedef void loop(void);

enum {
    FLOOR_COLUMN,
    OUR_COLUMN,
    COLUMNS = 4
};

struct workload {
    const char *title;
    const char *required;
    loop *loops[COLUMNS];
    bool two_threads;
    bool paused;
};

#define ALL(shape) .loops = { floor_##shape, ours_##shape, BY_GPTL(shape), BY_CALIPER(shape) }

static const struct workload workloads[] = {
    { "One literal name in a loop", "1.3", ALL(one) },
    { "Five regions, three deep", "1.3", ALL(nested) },
    { "The same on two threads at once", "1.4", ALL(nested), .two_threads = true },
    { "1,000 names in buffers, random order", "2.2", ALL(siblings) },
    { "Collection paused", "0.25", .loops = { floor_one, ours_one, BY_GPTL(one) }, .paused = true },
    { "Call-site macro", "1.15", .loops = { floor_one, site_one } },
    { "Call-site macro, five regions", "1.15", .loops = { floor_nested, site_nested } },
    { "Call-site macro, paused", "0.05", .loops = { floor_one, site_one }, .paused = true },
    { "Record, ended by id", "-", .loops = { floor_one, record_one } },
#ifdef WITH_FORTRAN
    { "Fortran, one literal name", "1.6", .loops = { floor_one, fortran_one } },
    { "Fortran, five regions", "1.6", .loops = { floor_nested, fortran_nested } },
    { "Fortran, name padded to 80", "1.6", .loops = { floor_one, fortran_padded } },
    { "Fortran, record", "-", .loops = { floor_one, fortran_record } },
#endif
};

#define WORKLOADS (sizeof workloads / sizeof *workloads)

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

int main(int argc, char **argv)
{
    setenv("TIMEMORY_COUT_OUTPUT", "off", 1);
    setenv("CALI_CONFIG", "runtime-report(output=/dev/null)", 1);
    timemory_init_library(argc, argv);
#ifdef WITH_GPTL
    if (GPTLsetutr(GPTLnanotime) != 0 || GPTLinitialize() != 0)
        return 1;
#endif
#ifdef WITH_CALIPER
    cali_init();
#endif
    for (int i = 0; i < NAMES; i++)
        snprintf(names[i], sizeof names[i], "region_%d", i);
    srandom(1);
    for (size_t i = 0; i < sizeof random_order / sizeof *random_order; i++)
        random_order[i] = (uint16_t) (random() % NAMES);
    pin_to(0);

    printf("%-39s %8s %8s %8s %8s %7s %7s\n", "One region, begin and end", "floor ns", "ours ns",
           "floors", "required", "GPTL", "Caliper");
    static double best[WORKLOADS][COLUMNS];
    for (int turn = 0; turn < TURNS; turn++)
        for (size_t i = 0; i < WORKLOADS; i++)
            take_turn(&workloads[i], best[i]);
    for (size_t i = 0; i < WORKLOADS; i++)
        print_row(&workloads[i], best[i]);
    return 0;
}
