#include <errno.h>
#include <inttypes.h>
#include <signal.h>

#include "hazards/programs/resident.h"
#include "threading.h"
#include "warm.h"

static struct timemory_results *read_results(const char *component, unsigned options)
{
    struct timemory_results *results;
    CHECK(timemory_results_read(component, options, &results) == 0);
    return results;
}

static uint64_t count_of(const char *component, const char *label)
{
    struct timemory_results *results = read_results(component, 0);
    uint64_t count = 0;
    for (const struct timemory_row *row; (row = timemory_results_next(results));)
        count += strcmp(row->label, label) == 0 ? row->count : 0;
    timemory_results_free(results);
    return count;
}

static void print_as_json(struct timemory_results *results)
{
    for (const struct timemory_row *row; (row = timemory_results_next(results));) {
        for (uint32_t i = 0; i < row->value_count; i++) {
            const struct timemory_figures *value = row->values[i];
            printf("{\"label\": \"%s\", \"depth\": %u, \"thread\": %u, \"count\": %" PRIu64
                   ", \"open\": %" PRIu64 ", \"value\": \"%s\", \"unit\": \"%s\", \"sum\": %.17g, "
                   "\"self\": %.17g, \"mean\": %.17g, \"min\": %.17g, \"max\": %.17g, "
                   "\"stddev\": %.17g}\n",
                   row->label, row->depth, row->thread, row->count, row->open, value->name,
                   value->unit, value->total, value->self, value->mean, value->min, value->max,
                   value->stddev);
        }
    }
    CHECK(!timemory_results_next(results));
}

static void *work(void *unused)
{
    for (int i = 0; i < 3; i++) {
        TIMEMORY_REGION("work");
        nap_ms(i);
        laps("inner", 2);
    }
    return unused;
}

/* Prints the component of its first argument, by thread if it has a second. */
static void prints(void)
{
    timemory_push_region("main");
    work(NULL);
    on_another_thread(work, NULL);
    timemory_pop_region("main");
    struct timemory_results *results =
        read_results(scenario_arguments[0], scenario_arguments[1] ? TIMEMORY_RESULTS_BY_THREAD : 0);
    timemory_finalize_library();
    print_as_json(results);
    timemory_results_free(results);
}

static void edges(void)
{
    struct timemory_results *results = read_results("wall_clock", 0);
    CHECK(!timemory_results_next(results) && !timemory_results_next(NULL));
    timemory_results_free(results);
    timemory_results_free(NULL);
    timemory_results_clear(NULL);
    errno = EDOM;
    CHECK(timemory_results_read("no_such", 0, &results) == -ENOENT && !results);
    CHECK(timemory_results_read(NULL, 0, &results) == -ENOENT);
    CHECK(timemory_results_read("wall_clock", 2, &results) == -EINVAL);
    CHECK(timemory_results_read("wall_clock", 0, NULL) == -EINVAL);

    laps("lap", 2);
    timemory_push_region("open");
    timemory_results_clear("");
    results = read_results("WALL_CLOCK", 0);
    laps("later", 1);
    CHECK(timemory_results_next(results)->count == 2 && timemory_results_next(results)->open == 1);
    CHECK(!timemory_results_next(results) && count_of("cpu_clock", "lap") == 0 && errno == EDOM);
    timemory_results_free(results);

    if (is_forked_child()) {
        CHECK(count_of("wall_clock", "lap") == 0);
        timemory_results_clear(NULL);
        laps("child", 3);
        timemory_results_clear(NULL);
        laps("child", 1);
        CHECK(count_of("wall_clock", "child") == 1);
        return;
    }
    timemory_finalize_library();
    timemory_results_clear(NULL);
    CHECK(count_of("wall_clock", "lap") == 2);
}

static pthread_barrier_t barrier;
static long finished;
static bool stopping;

static void *record_until_told(void *unused)
{
    while (!__atomic_load_n(&stopping, __ATOMIC_ACQUIRE)) {
        laps("busy", 1);
        __atomic_fetch_add(&finished, 1, __ATOMIC_SEQ_CST);
    }
    return unused;
}

static long laps_finished(void)
{
    return __atomic_load_n(&finished, __ATOMIC_SEQ_CST);
}

/* Each of the two threads may have stored one lap that it has not counted yet. */
static void while_others_record(void)
{
    pthread_t threads[] = { start_thread(record_until_told, NULL),
                            start_thread(record_until_told, NULL) };
    long before_clearing = 0, after_clearing = 0;
    for (int i = 0; i < 60; i++) {
        if (i % 3 == 2) {
            before_clearing = laps_finished();
            timemory_results_clear(NULL);
            after_clearing = laps_finished() + 2;
        }
        nap_ms(1);
        long least = laps_finished() - after_clearing;
        long count = (long) count_of("wall_clock", "busy");
        CHECK(least <= count && count <= laps_finished() + 2 - before_clearing);
    }
    while (laps_finished() <= after_clearing) /* a busy machine may not have run them since */
        nap_ms(1);
    __atomic_store_n(&stopping, true, __ATOMIC_RELEASE);
    join(threads[0]);
    join(threads[1]);
}

static void *end_at_once(void *unused)
{
    laps("ended", WARM);
    return unused;
}

static void *idle(void *laps_later)
{
    laps(laps_later ? "woken" : "idle", WARM);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    if (!laps_later)
        for (;;)
            pause();
    laps("woken", 2);
    return NULL;
}

/* Clears its second argument, or all. With "kill" for the first, it does not finish. */
static void clears(void)
{
    pthread_barrier_init(&barrier, NULL, 3);
    laps("gone", WARM);
    laps("again", WARM);
    on_another_thread(end_at_once, NULL);
    pthread_detach(start_thread(idle, NULL));
    pthread_t woken = start_thread(idle, "later");
    pthread_barrier_wait(&barrier);
    timemory_push_region("running");
    nap_ms(10);
    timemory_results_clear(scenario_arguments[1]);
    CHECK(count_of("trip_count", "again") == 0);
    timemory_pop_region("running");
    laps("again", 3);
    pthread_barrier_wait(&barrier);
    join(woken);
    if (strcmp(scenario_arguments[0], "kill") == 0)
        raise(SIGKILL);
}

static void percentiles(void)
{
    for (int value = 1; value <= 1000; value++)
        timemory_track_integer("value", 1000000 + value);
    for (int i = 0; i < 50; i++) {
        TIMEMORY_REGION("time");
        nap_ms(1);
    }
    timemory_results_clear(NULL);
    for (int value = 1; value <= number_argument(0); value++) {
        timemory_track_integer("value", value);
        TIMEMORY_REGION("time");
    }
}

static void timeline(void)
{
    struct timemory_bundle_type type = TIMEMORY_BUNDLE_TYPE_WITH(
        "wall_clock", NULL, TIMEMORY_LIGHTWEIGHT | TIMEMORY_TIMELINE_SCOPE);
    struct timemory_bundle bundle;
    timemory_bundle_init(&bundle, &type, "pushed");
    laps("gone", 2);
    timemory_push_region("outer");
    timemory_bundle_push(&bundle);
    for (int i = 0; i < 3; i++) {
        timemory_results_clear(NULL);
        timemory_bundle_start(&bundle);
        laps("inner", 1);
        timemory_bundle_stop(&bundle);
    }
    timemory_bundle_destroy(&bundle);
}

static void *one_lap(void *unused)
{
    laps("short", 1);
    return unused;
}

static void reused_trees(void)
{
    for (int i = 0; i < 300; i++) {
        if (i == 290)
            timemory_results_clear(NULL);
        on_another_thread(one_lap, NULL);
    }
}

static void many_clears(void)
{
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < 3000; i++) {
            timemory_results_clear(NULL);
            laps("lap", 50);
            CHECK(i % 10 || count_of("wall_clock", "lap") == 50);
        }
        print_resident();
    }
}

SCENARIO_MAIN(SCENARIO(prints), SCENARIO(edges), SCENARIO(while_others_record), SCENARIO(clears),
              SCENARIO(percentiles), SCENARIO(timeline), SCENARIO(reused_trees),
              SCENARIO(many_clears))
