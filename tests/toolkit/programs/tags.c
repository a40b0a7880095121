/* Switches tags. MESH says whether that project's markers are compiled in. */
#include <errno.h>
#include <pthread.h>

#include "scenario.h"

#ifndef MESH
#define MESH 1
#endif
TIMEMORY_DEFINE_TAG(mesh, "project::mesh", MESH);

static void tagged(void)
{
    TIMEMORY_TAGGED_REGION(mesh, "refine_scoped");
    TIMEMORY_TAGGED_REGION_BEGIN(mesh, token, "refine_token");
    laps("plain", 1);
    TIMEMORY_REGION_END(token);
}

#if MESH
static void from_c(void)
{
    CHECK(timemory_tag_set_enabled(scenario_arguments[0], false) == 0);
    CHECK(!timemory_tag_is_enabled(scenario_arguments[0]));
    tagged();
}

static void mid_lap(void)
{
    static struct timemory_bundle_type type =
        TIMEMORY_BUNDLE_TYPE_WITH("wall_clock,peak_rss", "project::mesh", 0);
    for (int on = 0; on <= 1; on++) {
        TIMEMORY_TAGGED_REGION(mesh, "tagged");
        TIMEMORY_SCOPED_BUNDLE(bundle, &type, "bundle");
        timemory_push_region("plain");
        timemory_tag_set_enabled("project::mesh", on);
        timemory_tag_set_enabled("category::memory", on);
        timemory_pop_region("plain");
    }
    laps("after", 1);
}

static void *toggle(void *unused)
{
    for (int i = 0; i < 2000; i++) {
        timemory_tag_set_enabled("project::mesh", i % 2);
        timemory_tag_set_enabled("category::memory", i % 2);
    }
    return unused;
}

static void from_thread(void)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, toggle, NULL) == 0);
    for (int i = 0; i < 2000; i++)
        tagged();
    pthread_join(thread, NULL);
    laps("after", 1);
}

static void overrides(void)
{
    CHECK(!TIMEMORY_TAG_IS_ON(mesh));
    CHECK(timemory_tag_set_enabled("project::mesh", true) == 0 && TIMEMORY_TAG_IS_ON(mesh));
    CHECK(timemory_tag_set_enabled(NULL, true) == -EINVAL);
    CHECK(timemory_tag_set_enabled("two words", true) == -EINVAL);
}

SCENARIO_MAIN(SCENARIO(tagged), SCENARIO(from_c), SCENARIO(mid_lap), SCENARIO(from_thread),
              SCENARIO(overrides))
#else
SCENARIO_MAIN(SCENARIO(tagged))
#endif
