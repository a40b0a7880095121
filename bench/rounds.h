/* Times loops of regions in floors: two bare reads of the cycle counter, timed in the same loop.
 * Every figure is the best of many short rounds, with the floor and all contenders taking turns. */
#ifndef BENCH_ROUNDS_H
#define BENCH_ROUNDS_H

#include <timemory/library.h>

#include "measure.h"

#define REGIONS 20000 /* in a round */

static inline void read_counter(const char *name)
{
#ifdef __x86_64__
    uint64_t now = __builtin_ia32_rdtsc();
#else
    double now = seconds_now();
#endif
    __asm__ volatile("" : : "g"(now), "r"(name));
}

#define FLOOR(token, name) read_counter(name)

#define ONE_NAME(begin, end)            \
    for (int i = 0; i < REGIONS; i++) { \
        begin(region, "region");        \
        end(region, "region");          \
    }

#define LOOP(name, shape, begin, end) \
    static void name(void)            \
    {                                 \
        shape(begin, end)             \
    }

TIMEMORY_BEGIN_DECLARATIONS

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

/* Long enough that a branch predictor cannot learn it. Each pass has `order` at another part. */
extern uint16_t random_order[16 * REGIONS];
extern const uint16_t *order;

/* Lowers each of the COLUMNS numbers in `best`, or replaces a 0, with the seconds of a round. */
void time_workload(const struct workload *workload, int turns, double *best);
/* Prints a table with a row for each. */
void compare(const char *title, const struct workload *workloads, size_t count);

TIMEMORY_END_DECLARATIONS

#endif
