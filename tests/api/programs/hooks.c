#include <inttypes.h>

#include "scenario.h"

/* Enough laps for a node to take the inlined path, which must notice a hook too. */
#define WARM 60

static void print_create(const char *name, uint64_t *id, int count, int *components)
{
    static uint64_t next_id = 1000;

    printf("create %s:", name);
    for (int i = 0; i < count; i++)
        printf(" %d", components[i]);
    printf("\n");
    *id = next_id++;
}

static void print_delete(uint64_t id)
{
    printf("delete %" PRIu64 "\n", id);
}

static void bracket_create(const char *name, uint64_t *id, int count, int *components)
{
    char bracketed[32];
    snprintf(bracketed, sizeof bracketed, "[%s]", name);
    timemory_create_record(bracketed, id, count, components);
}

static int deletions;

static void counting_delete(uint64_t id)
{
    deletions++;
    timemory_delete_record(id);
}

static void set_hooks(timemory_create_func_t create, timemory_delete_func_t delete)
{
    timemory_create_function = create;
    timemory_delete_function = delete;
}

static void both(void)
{
    CHECK(!timemory_create_function && !timemory_delete_function);
    laps("region", WARM);
    set_hooks(print_create, print_delete);
    timemory_add_components("trip_count wall_clock");
    laps("region", 1);
    timemory_end_record(timemory_get_begin_record("record"));
    timemory_end_record(
        timemory_get_begin_record_types("types", "wall_clock nonsense cpu_clock real_clock"));
    timemory_end_record(timemory_get_begin_record_enum("enum", WALL_CLOCK, CPU_CLOCK, 90, 97));
    uint64_t id;
    timemory_create_record("direct", &id, 1, &(int){ TRIP_COUNT });
    CHECK(id == 1004);
    timemory_delete_record(77);
}

static void create_alone(void)
{
    set_hooks(print_create, NULL);
    laps("a", 1);
    timemory_end_record(timemory_get_begin_record("b"));
    set_hooks(NULL, NULL);
    laps("after", 1);
}

static void ignore_delete(uint64_t id)
{
    CHECK(id != UINT64_MAX);
}

static void delete_alone(void)
{
    laps("a", WARM);
    set_hooks(NULL, counting_delete);
    laps("a", 1);
    timemory_end_record(timemory_get_begin_record("b"));
    CHECK(deletions == 2);
    set_hooks(NULL, ignore_delete);
    laps("kept", 1);
    set_hooks(NULL, NULL);
    laps("c", 1);
}

static void wrapping(void)
{
    set_hooks(bracket_create, counting_delete);
    for (int i = 0; i < WARM; i++) {
        timemory_push_region("a");
        timemory_end_record(timemory_get_begin_record("b"));
        timemory_pop_region("a");
    }
    CHECK(deletions == 2 * WARM);
    set_hooks(NULL, NULL);
    laps("after", 1);
}

static void changing(void)
{
    timemory_push_region("a");
    set_hooks(bracket_create, counting_delete);
    timemory_pop_region("a");
    timemory_push_region("b");
    set_hooks(NULL, NULL);
    timemory_pop_region("b");
    laps("c", 1);
    CHECK(deletions == 1);
}

static void try_markers(void)
{
    CHECK(timemory_get_begin_record("inner") == UINT64_MAX);
    CHECK(timemory_get_begin_record_types("inner", "wall_clock") == UINT64_MAX);
    laps("inner", 1);
    laps("a", 1);
}

static void reentering_create(const char *name, uint64_t *id, int count, int *components)
{
    try_markers();
    print_create(name, id, count, components);
}

static void reentering_delete(uint64_t id)
{
    try_markers();
    print_delete(id);
}

static void reentered(void)
{
    laps("inner", WARM);
    set_hooks(reentering_create, reentering_delete);
    laps("a", 1);
}

static void decline(const char *name, uint64_t *id, int count, int *components)
{
    (void) name, (void) count, (void) components;
    *id = UINT64_MAX;
}

static void declining(void)
{
    set_hooks(decline, print_delete);
    laps("a", 1);
    timemory_end_record(timemory_get_begin_record("b"));
    set_hooks(NULL, NULL);
    laps("after", 1);
}

static void bypassed(void)
{
    timemory_trace_set_env("TIMEMORY_TRACE_COMPONENTS", "wall_clock");
    set_hooks(print_create, print_delete);
    timemory_push_trace("trace");
    timemory_pop_trace("trace");
    FREE_TIMEMORY_AUTO_TIMER(TIMEMORY_BLANK_AUTO_TIMER("timer"));
    FREE_TIMEMORY_MARKER(TIMEMORY_BLANK_MARKER("marker", WALL_CLOCK));
    TIMEMORY_REGION("site");
    timemory_pause();
    laps("paused", 1);
    timemory_end_record(timemory_get_begin_record("paused"));
}

SCENARIO_MAIN(SCENARIO(both), SCENARIO(create_alone), SCENARIO(delete_alone), SCENARIO(wrapping),
              SCENARIO(changing), SCENARIO(reentered), SCENARIO(declining), SCENARIO(bypassed))
