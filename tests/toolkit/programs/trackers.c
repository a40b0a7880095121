/* Data trackers and the printer. */
#include <math.h>

#include "scenario.h"

static struct timemory_bundle_type all =
    TIMEMORY_BUNDLE_TYPE("data_tracker_integer, data_tracker_unsigned, data_tracker_floating");
static struct timemory_bundle_type integer = TIMEMORY_BUNDLE_TYPE("data_tracker_integer");
static struct timemory_bundle_type natural = TIMEMORY_BUNDLE_TYPE("data_tracker_unsigned");

static void apply(struct timemory_bundle *bundle, int operation, struct timemory_argument argument)
{
    timemory_bundle_apply(bundle, operation, &argument, 1);
}

static void shortcuts(void)
{
    timemory_track_integer("n", -5);
    timemory_track_integer("n", 2);
    timemory_track_unsigned("n", UINT64_MAX);
    timemory_track_floating("n", 0.25);
}

static void rules(void)
{
    const char *labels[] = { "sum", "max", "min", "mean", "replace" };
    for (int rule = TIMEMORY_MERGE_SUM; rule <= TIMEMORY_MERGE_REPLACE; rule++) {
        TIMEMORY_SCOPED_BUNDLE(bundle, &all, labels[rule]);
        const int64_t numbers[] = { 9, 1, 2 };
        for (size_t i = 0; i < 3; i++) {
            timemory_bundle_store(&bundle, timemory_integer(-numbers[i]), rule);
            timemory_bundle_store(&bundle, timemory_unsigned((uint64_t) numbers[i]), rule);
            timemory_bundle_store(&bundle, timemory_real((double) numbers[i] / 2), rule);
        }
    }
}

static void marks_and_rows(void)
{
    struct timemory_bundle bundle;
    timemory_bundle_init(&bundle, &integer, "marks");
    apply(&bundle, TIMEMORY_MARK_BEGIN, timemory_integer(10));
    apply(&bundle, TIMEMORY_MARK_END, timemory_integer(14));
    timemory_bundle_start(&bundle);
    apply(&bundle, TIMEMORY_STORE, timemory_real(2.6));
    apply(&bundle, TIMEMORY_STORE, timemory_text("ignored"));
    timemory_track_integer("inside", 100);
    struct timemory_instance *row = timemory_bundle_member(&bundle, "data_tracker_integer");
    struct timemory_argument two = timemory_integer(2);
    for (int depth = 0; depth < 2; depth++) {
        row = timemory_instance_secondary(row, "row");
        timemory_instance_apply(row, TIMEMORY_STORE, &two, 1);
    }
    timemory_bundle_end(&bundle);
}

static void store_once(struct timemory_bundle_type *type, struct timemory_argument argument)
{
    TIMEMORY_SCOPED_BUNDLE(bundle, type, "n");
    apply(&bundle, TIMEMORY_STORE, argument);
}

static void out_of_range(void)
{
    store_once(&integer, timemory_real(NAN));
    store_once(&integer, timemory_real(1e19));
    store_once(&integer, timemory_unsigned(UINT64_MAX));
    store_once(&integer, timemory_unsigned(1));
    store_once(&natural, timemory_integer(-1));
    store_once(&natural, timemory_real(-1));
    store_once(&natural, timemory_integer(1));
    timemory_track_floating("n", INFINITY);
    timemory_track_floating("n", 1);
    TIMEMORY_SCOPED_BUNDLE(bundle, &natural, "n");
    apply(&bundle, TIMEMORY_MARK_BEGIN, timemory_unsigned(2));
    apply(&bundle, TIMEMORY_MARK_END, timemory_unsigned(1));
}

static const struct timemory_component sent = {
    .size = sizeof sent,
    .name = "sent",
    .flags = TIMEMORY_TRACKS_DATA,
    .values = &(const struct timemory_value){ .quantity = TIMEMORY_QUANTITY_MEMORY,
                                              .merge = TIMEMORY_MERGE_MAX },
    .value_count = 1,
};
TIMEMORY_REGISTER_COMPONENT(sent);

static void own(void)
{
    static struct timemory_bundle_type type = TIMEMORY_BUNDLE_TYPE("sent");
    store_once(&type, timemory_integer(3000000));
    store_once(&type, timemory_integer(1000000));
}

static void printer(void)
{
    static struct timemory_bundle_type type = TIMEMORY_BUNDLE_TYPE("printer");
    struct timemory_bundle bundle;
    timemory_bundle_init(&bundle, &type, "step");
    struct timemory_argument parts[] = { timemory_text("\033n="), timemory_integer(-3),
                                         timemory_text(NULL), timemory_real(0.5) };
    timemory_bundle_apply(&bundle, TIMEMORY_START, parts, 4);
    apply(&bundle, TIMEMORY_STORE, timemory_text("stored"));
    fputs("running\n", stderr);
    char text[1000] = "";
    memset(text, 'x', sizeof text - 1);
    for (int i = 0; i < 20; i++)
        apply(&bundle, TIMEMORY_STORE, timemory_text(text));
    timemory_bundle_end(&bundle);
}

SCENARIO_MAIN(SCENARIO(shortcuts), SCENARIO(rules), SCENARIO(marks_and_rows),
              SCENARIO(out_of_range), SCENARIO(own), SCENARIO(printer))
