/* libtimemory-mpip: 3.3's way of measuring MPI calls in a part of a program. It suits every MPI. */
#include "../tool_library.h"

static bool is_running;

static uint64_t start(void)
{
    return is_running || !is_on("ENABLE_MPIP") ? 0 : (is_running = turn_on("MPIP"));
}

static uint64_t stop(uint64_t id)
{
    if (id > 0 && is_running) {
        timemory_setting_set("MPIP", NULL);
        is_running = false;
    }
    return id == 0;
}

TOOL_LIBRARY(mpip)
