/* Times calls of its own functions. It knows nothing of timemory: bench-functions runs it plain and
 * under each tool. Prints the seconds per call of the floor and of each workload. */
#include <stdint.h>

#include "measure.h"

#define CALLS 20000 /* in a round */

#define MEASURED __attribute__((noinline))
#define UNMEASURED __attribute__((noinline, no_instrument_function))

/* Each function begins with arithmetic, since uftrace moves no instruction that has an address. */
#define MIXED(x) ((x) *1000003 ^ 0x5bd1e995)

static volatile unsigned sink;

MEASURED static unsigned measured_leaf(unsigned x)
{
    return sink = MIXED(x);
}

MEASURED static unsigned measured_middle(unsigned x)
{
    return measured_leaf(measured_leaf(MIXED(x))) + 1;
}

MEASURED static unsigned measured_parent(unsigned x)
{
    return measured_leaf(measured_middle(MIXED(x)));
}

UNMEASURED static void floors(void)
{
    for (int i = 0; i < 2 * CALLS; i++) {
#ifdef __x86_64__
        uint64_t now = __builtin_ia32_rdtsc();
#else
        double now = seconds_now();
#endif
        __asm__ volatile("" : : "g"(now));
    }
}

UNMEASURED static void leaves(void)
{
    for (unsigned i = 0; i < CALLS; i++)
        measured_leaf(i);
}

UNMEASURED static void nested(void)
{
    for (unsigned i = 0; i < CALLS / 5; i++)
        measured_parent(i);
}

int main(int argc, char **argv)
{
    static void (*const loops[])(void) = { floors, leaves, nested };
    double best[3] = { 0 };
    for (long round = argc > 1 ? strtol(argv[1], NULL, 10) : 1; round > 0; round--) {
        for (int i = 0; i < 3; i++) {
            double start = seconds_now();
            loops[i]();
            keep_best(&best[i], (seconds_now() - start) / CALLS);
        }
    }
    printf("%g %g %g\n", best[0], best[1], best[2]);
    return 0;
}
