/* Uses bundles, contexts, results and tags, for the tests of the headers: it is both C and C++. */
#include <timemory/timemory.h>

TIMEMORY_DEFINE_TAG(mesh, "project::mesh", 1);

static struct timemory_bundle_type timers = TIMEMORY_BUNDLE_TYPE("wall_clock");
static struct timemory_bundle_type trackers =
    TIMEMORY_BUNDLE_TYPE_WITH("data_tracker_floating", NULL, TIMEMORY_LIGHTWEIGHT);

static void scoped(struct timemory_context *context)
{
    TIMEMORY_SCOPED_BUNDLE(bundle, &timers, "scoped");
    timemory_context_capture(context);
}

static void resumed(const struct timemory_context *context)
{
    timemory_context_enter(context);
    TIMEMORY_TAGGED_REGION(mesh, "tagged");
    timemory_context_leave();
}

static bool is_read_back(void)
{
    struct timemory_bundle bundle, other;
    char text[100];
    timemory_bundle_init(&other, &trackers, "other");
    timemory_bundle_store(&other, timemory_real(2), TIMEMORY_MERGE_MAX);
    timemory_bundle_init(&bundle, &timers, NULL);
    timemory_bundle_relabel(&bundle, "explicit");
    timemory_bundle_add(&bundle, "trip_count");
    for (int i = 0; i < 2; i++) {
        timemory_bundle_push(&bundle);
        timemory_bundle_start(&bundle);
        timemory_bundle_stop(&bundle);
        timemory_bundle_pop(&bundle);
    }
    timemory_bundle_combine(&bundle, &other, 1);
    bool agree = timemory_bundle_format(&bundle, text, sizeof text) == strlen(text) &&
                 (timemory_bundle_get(&other, "data_tracker_floating", 0) > 1) ==
                     (timemory_bundle_next(&other, NULL) != NULL);
    timemory_bundle_reset(&bundle);
    timemory_bundle_destroy(&bundle);
    timemory_bundle_destroy(&other);
    return agree;
}

int main(void)
{
    struct timemory_context context;
    struct timemory_results *results;
    timemory_results_clear(NULL);
    scoped(&context);
    resumed(&context);
    int error = timemory_results_read("wall_clock", TIMEMORY_RESULTS_BY_THREAD, &results);
    for (const struct timemory_row *row; (row = timemory_results_next(results));)
        error |= row->count != 1;
    timemory_results_free(results);
    return !error && is_read_back() ? 0 : 1;
}
