/* libtimemory-mallocp: 3.3's way of measuring the heap in a part of a program. */
#include "../tool_library.h"

static uint64_t nesting;
static bool has_turned_it_on;

/* Returns how many starts are in force, this one included, which is its id; 0 if it is refused. */
static uint64_t start(void)
{
    if (!is_on("ENABLE_MALLOCP"))
        return 0;
    if (nesting == 0)
        has_turned_it_on = turn_on("MALLOC");
    return ++nesting;
}

/* Returns how many remain. The first id ends all. */
static uint64_t stop(uint64_t id)
{
    if (id > 0 && nesting > 0)
        nesting = id == 1 ? 0 : nesting - 1;
    if (nesting == 0 && has_turned_it_on) {
        timemory_setting_set("MALLOC", NULL);
        has_turned_it_on = false;
    }
    return nesting;
}

TOOL_LIBRARY(mallocp)
