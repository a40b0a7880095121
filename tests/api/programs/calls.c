/* The calls that a script for the interpreter cannot make. */
#include <pthread.h>

#include "scenario.h"

#define THREADS 4
#define IDS_PER_THREAD 2000

static void init_with_options(void)
{
    char *argv[] = { "/opt/solver", "--timemory-enabled=off", "--help", NULL };
    timemory_init_library(3, argv);
    CHECK(strcmp(argv[1], "--timemory-enabled=off") == 0);
    laps("a", 1);
}

static void write_report(void)
{
    struct {
        struct timemory_report_options options;
        uint64_t from_a_later_release;
    } larger = { { sizeof larger, "early" }, 0 };
    CHECK(timemory_write_report(NULL) == 0 && access("out/wall.json", F_OK) != 0);

    timemory_push_region("open");
    laps("step", 2);
    CHECK(timemory_write_report(&larger.options) == 0);
    CHECK(timemory_write_report(NULL) == 0 && access("out/wall.json", F_OK) == 0);
    laps("step", 3);

    larger.from_a_later_release = 1;
    size_t size = sizeof(struct timemory_report_options);
    printf("%d\n", timemory_write_report(&(struct timemory_report_options){ 0, NULL }));
    printf("%d\n", timemory_write_report(&larger.options));
    printf("%d\n", timemory_write_report(&(struct timemory_report_options){ size, "" }));
    printf("%d\n", timemory_write_report(&(struct timemory_report_options){ size, "file/in" }));
    timemory_finalize_library();
    printf("%d\n", timemory_write_report(NULL));
}

static void lap_and_pop(const char *name)
{
    laps(name, 1);
    timemory_pop_components();
}

static void push_enumerators(void)
{
    timemory_push_components_enum(2, WALL_CLOCK, CPU_CLOCK);
    lap_and_pop("counted");
    timemory_push_components_enum(1, TRIP_COUNT, PEAK_RSS);
    lap_and_pop("counted, with more behind");
    timemory_push_components_enum(2, WALL_CLOCK, TRIP_COUNT, TIMEMORY_COMPONENTS_END);
    lap_and_pop("counted and terminated");
    timemory_push_components_enum(CPU_CLOCK, WALL_CLOCK, TRIP_COUNT, TIMEMORY_COMPONENTS_END);
    lap_and_pop("terminated");
    timemory_push_components_enum(PEAK_RSS, 1000, WALL_CLOCK);
    lap_and_pop("terminated by a larger value");
    timemory_push_components_enum(0);
    lap_and_pop("none");
    timemory_push_components_enum(TIMEMORY_COMPONENTS_END);
    lap_and_pop("none");
    laps("default", 1);
}

static void records(void)
{
    uint64_t id;
    timemory_set_default("cpu_clock");
    timemory_begin_record("current", &id);
    timemory_end_record(id);
    timemory_end_record(timemory_get_begin_record("current"));

    timemory_begin_record_types("types", &id, "wall_clock");
    timemory_end_record(id);
    timemory_end_record(timemory_get_begin_record_types("types", "\"Trip_Count\";'trip_count'"));

    timemory_begin_record_enum("enum", &id, PEAK_RSS, TIMEMORY_COMPONENTS_END, WALL_CLOCK);
    timemory_end_record(id);
    timemory_end_record(timemory_get_begin_record_enum("enum", TRIP_COUNT, TRIP_COUNT, 98));

    int components[] = { TRIP_COUNT, WALL_CLOCK, PEAK_RSS };
    timemory_create_record("created", &id, 2, components);
    timemory_delete_record(id);
    timemory_pause();
    CHECK(timemory_get_begin_record_types("paused", "wall_clock") == UINT64_MAX);
    CHECK(timemory_get_begin_record_enum("paused", WALL_CLOCK, 97) == UINT64_MAX);
    timemory_create_record("created while paused", &id, 1, components);
    timemory_delete_record(id);
}

static void *take_ids(void *array)
{
    uint64_t *ids = array;
    for (int i = 0; i < IDS_PER_THREAD; i += 2) {
        ids[i] = timemory_get_unique_id();
        timemory_end_record(ids[i + 1] = timemory_get_begin_record("a"));
    }
    return NULL;
}

static int compare_ids(const void *first, const void *second)
{
    return memcmp(first, second, sizeof(uint64_t));
}

static void unique_ids(void)
{
    static uint64_t ids[THREADS * IDS_PER_THREAD];

    CHECK(timemory_get_unique_id() == 0);
    CHECK(timemory_get_unique_id() == 1);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, take_ids, &ids[i * IDS_PER_THREAD]) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    qsort(ids, THREADS * IDS_PER_THREAD, sizeof *ids, compare_ids);
    for (int i = 1; i < THREADS * IDS_PER_THREAD; i++)
        CHECK(ids[i] != ids[i - 1]);
}

static void hash_table(void)
{
    enum {
        COUNT = 300
    };
    static char texts[COUNT][16];
    uint64_t ids[COUNT];
    const char *names[COUNT];
    for (int i = 0; i < COUNT; i++) {
        ids[i] = (uint64_t) i << 40;
        snprintf(texts[i], sizeof texts[i], "f%d", i);
        names[i] = texts[i];
    }
    timemory_add_hash_ids(COUNT, ids, names);
    memset(texts, 0, sizeof texts);

    void timemory_copy_hash_ids(void);
    timemory_copy_hash_ids();
    timemory_trace_set_mpi(true, true);
    for (int i = 0; i < COUNT; i++) {
        timemory_push_trace_hash(ids[i]);
        timemory_pop_trace_hash(ids[i]);
    }
}

SCENARIO_MAIN(SCENARIO(init_with_options), SCENARIO(write_report), SCENARIO(push_enumerators),
              SCENARIO(records), SCENARIO(unique_ids), SCENARIO(hash_table))
