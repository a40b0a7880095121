/* Prints the members that user bundles stand for. */
#include <errno.h>

#include "scenario.h"

static void print_members(struct timemory_bundle *bundle)
{
    for (struct timemory_instance *member = NULL; (member = timemory_bundle_next(bundle, member));)
        printf("%s ", member->component->name);
    puts("");
}

static void members(void)
{
    struct timemory_bundle_type type = TIMEMORY_BUNDLE_TYPE(scenario_arguments[0]);
    TIMEMORY_SCOPED_BUNDLE(bundle, &type, "bundle");
    print_members(&bundle);
}

static void configured(void)
{
    static struct timemory_bundle_type type = TIMEMORY_BUNDLE_TYPE("user_trace_bundle");
    CHECK(timemory_user_bundle_configure("wall_clock", "cpu_clock") == -ENOENT);
    CHECK(timemory_user_bundle_configure(NULL, NULL) == -ENOENT);
    CHECK(timemory_user_bundle_configure("trace_bundle", "cpu_clock") == 0);
    CHECK(timemory_user_bundle_configure("user_trace_bundle", "cpu_clock,peak_rss") == 0);
    TIMEMORY_SCOPED_BUNDLE(before, &type, "before");
    timemory_bundle_add(&before, "trip_count");
    timemory_push_components("user_trace_bundle");
    laps("region", 1);
    CHECK(timemory_user_bundle_configure("user_trace_bundle", NULL) == 0);
    laps("region", 1);
    TIMEMORY_SCOPED_BUNDLE(after, &type, "after");
    print_members(&before);
    print_members(&after);
}

SCENARIO_MAIN(SCENARIO(members), SCENARIO(configured))
