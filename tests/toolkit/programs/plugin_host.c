/* A program that knows nothing of the odometer but its name and its number. */
#include <dlfcn.h>
#include <signal.h>

#include "scenario.h"

static void regions(void)
{
    laps("lap", 2);
}

static void every_way(void)
{
    static struct timemory_bundle_type type = TIMEMORY_BUNDLE_TYPE("odometer");

    laps("pushed", 2);
    {
        TIMEMORY_REGION("macro");
    }
    timemory_end_record(timemory_get_begin_record("record"));
    timemory_end_record(timemory_get_begin_record_types("types", "odometer"));
    timemory_end_record(timemory_get_begin_record_enum("slot", 81, TIMEMORY_COMPONENTS_END));
    {
        TIMEMORY_SCOPED_BUNDLE(bundle, &type, "bundle");
    }
    timemory_trace_init("odometer", false, "host");
    timemory_push_trace("trace");
    timemory_pop_trace("trace");
    timemory_trace_finalize();
}

static void killed(void)
{
    laps("lap", 2);
    raise(SIGKILL);
}

static void closes(void)
{
    void *plugin = dlopen(scenario_arguments[0], RTLD_NOW);
    CHECK(plugin && dlclose(plugin) == 0);
    laps("lap", 2);
}

SCENARIO_MAIN(SCENARIO(regions), SCENARIO(every_way), SCENARIO(killed), SCENARIO(closes))
