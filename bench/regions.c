/* The cost of one region, beside that of the peers. */
#include <timemory/library.h>
#include <timemory/work.h>

#include "rounds.h"

#ifdef WITH_GPTL
#include <gptl.h>
#endif
#ifdef WITH_CALIPER
#include <caliper/cali.h>
#endif

#define NAMES 1000

static char names[NAMES][24];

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

/* Under a parent of their own, or they would slow down the peers' other workloads. */
#define SIBLINGS(begin, end)                \
    begin(parent, "siblings");              \
    for (int i = 0; i < REGIONS; i++) {     \
        const char *name = names[order[i]]; \
        begin(sibling, name);               \
        end(sibling, name);                 \
    }                                       \
    end(parent, "siblings");

#define LOOPS(contender, begin, end)                  \
    LOOP(contender##_one, ONE_NAME, begin, end)       \
    LOOP(contender##_nested, FIVE_NESTED, begin, end) \
    LOOP(contender##_siblings, SIBLINGS, begin, end)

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

#define DECLARE_AND_POP(token, name) (timemory_declare_work(2, 24), timemory_pop_region(name))
LOOP(declaring_one, ONE_NAME, PUSH, DECLARE_AND_POP)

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
    { "With timemory_declare_work", "-", .loops = { floor_one, declaring_one } },
#ifdef WITH_FORTRAN
    { "Fortran, one literal name", "1.6", .loops = { floor_one, fortran_one } },
    { "Fortran, five regions", "1.6", .loops = { floor_nested, fortran_nested } },
    { "Fortran, name padded to 80", "1.6", .loops = { floor_one, fortran_padded } },
    { "Fortran, record", "-", .loops = { floor_one, fortran_record } },
#endif
};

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
    compare("One region, begin and end", workloads, sizeof workloads / sizeof *workloads);
    return 0;
}
