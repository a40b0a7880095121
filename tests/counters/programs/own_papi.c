/* A program that uses PAPI itself, and whose every call must work as it does without timemory. */
#include <papi.h>
#include <sde_lib.h>

#include "scenario.h"

static long long steps;

__attribute__((constructor)) static void register_event(void)
{
    papi_sde_register_counter(papi_sde_init("own"), "steps", PAPI_SDE_RO | PAPI_SDE_DELTA,
                              PAPI_SDE_long_long, &steps);
}

static void step(const char *name)
{
    timemory_push_region(name);
    steps += 7;
    timemory_pop_region(name);
}

static void first(void)
{
    int set = PAPI_NULL;
    long long counted = 0;
    CHECK(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
    CHECK(PAPI_create_eventset(&set) == PAPI_OK);
    CHECK(PAPI_add_named_event(set, "sde:::own::steps") == PAPI_OK);
    CHECK(PAPI_start(set) == PAPI_OK);
    step("during");
    timemory_finalize_library();
    CHECK(PAPI_stop(set, &counted) == PAPI_OK && counted == 7);
    CHECK(PAPI_cleanup_eventset(set) == PAPI_OK && PAPI_destroy_eventset(&set) == PAPI_OK);
}

static void later(void)
{
    step("before");
    first();
}

static void shuts_down(void)
{
    step("before");
    PAPI_shutdown();
    step("after");
}

SCENARIO_MAIN(SCENARIO(first), SCENARIO(later), SCENARIO(shuts_down))
