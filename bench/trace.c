/* What a timeline adds to a region. Traced and untraced rounds take turns in one process. */
#include <timemory/timemory.h>

#include "rounds.h"

#define TURNS 60
#define RING_REGIONS (8192 * 1024 / 24) /* by default */

#define PUSH(token, name) timemory_push_region(name)
#define POP(token, name) timemory_pop_region(name)
#define SITE_END(token, name) TIMEMORY_REGION_END(token)

#define FOUR_NESTED(begin, end)             \
    for (int i = 0; i < REGIONS / 4; i++) { \
        begin(step, "time_step");           \
        begin(assemble, "assemble");        \
        end(assemble, "assemble");          \
        begin(solve, "solve");              \
        begin(multiply, "multiply");        \
        end(multiply, "multiply");          \
        end(solve, "solve");                \
        end(step, "time_step");             \
    }

LOOP(floor_one, ONE_NAME, FLOOR, FLOOR)
LOOP(floor_nested, FOUR_NESTED, FLOOR, FLOOR)
LOOP(ours_one, ONE_NAME, PUSH, POP)
LOOP(ours_nested, FOUR_NESTED, PUSH, POP)
LOOP(site_one, ONE_NAME, TIMEMORY_REGION_BEGIN, SITE_END)

static const struct workload workloads[] = {
    { "One literal name in a loop", "0.5", .loops = { floor_one, ours_one } },
    { "Four regions, three deep", "0.5", .loops = { floor_nested, ours_nested } },
    { "Call-site macro", "0.5", .loops = { floor_one, site_one } },
};

#define WORKLOADS (sizeof workloads / sizeof *workloads)

static void set_tracing(bool is_on)
{
    timemory_set_environ("TIMEMORY_TRACE", is_on ? "on" : "off", 1, 1);
}

/* The ring's pages are new only once, so this is a single pass. */
static double time_first_turn_of_ring(void)
{
    int rounds = RING_REGIONS / REGIONS;
    ours_one();
    set_tracing(true);
    double start = seconds_now();
    for (int i = 0; i < rounds; i++)
        ours_one();
    return (seconds_now() - start) / rounds;
}

static void print_row(const char *title, double floor, double plain, double traced,
                      const char *required)
{
    printf("  %-37s %8.1f %8.2f %8.2f %8.2f %8s\n", title, floor * 1e9 / REGIONS, plain / floor,
           traced / floor, (traced - plain) / floor, required);
}

int main(int argc, char **argv)
{
    setenv("TIMEMORY_COUT_OUTPUT", "off", 1);
    timemory_init_library(argc, argv);
    double first_turn = time_first_turn_of_ring();

    double best[WORKLOADS][2][COLUMNS] = { 0 };
    for (int turn = 0; turn < TURNS; turn++) {
        set_tracing(turn % 2);
        for (size_t i = 0; i < WORKLOADS; i++)
            time_workload(&workloads[i], 1, best[i][turn % 2]);
    }
    printf("%-39s %8s %8s %8s %8s %8s\n", "A timeline, in floors", "floor ns", "without", "with",
           "added", "required");
    for (size_t i = 0; i < WORKLOADS; i++)
        print_row(workloads[i].title, best[i][0][FLOOR_COLUMN], best[i][0][OUR_COLUMN],
                  best[i][1][OUR_COLUMN], workloads[i].required);
    print_row("One name, while the ring first fills", best[0][0][FLOOR_COLUMN],
              best[0][0][OUR_COLUMN], first_turn, "-");
    return 0;
}
