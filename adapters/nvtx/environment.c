/* TIMEMORY_NVTX. Each copy of NVTX reads one variable at its first call, and loads the tool that it
 * names. */
#include "nvtx/nvtx.h"

#include <dlfcn.h>
#include <limits.h>

#define VARIABLE TIMEMORY_NVTX_VARIABLE

static bool is_ignored;

bool tim_nvtx_is_ignored(void)
{
    return __atomic_load_n(&is_ignored, __ATOMIC_RELAXED);
}

/* The variable alone is enough, and then this is the first that timemory hears of the program. */
void tim_nvtx_start(void)
{
    cxx_timemory_enabled();
    if (tim_recorder()->variable("TIMEMORY_NVTX"))
        __atomic_store_n(&is_ignored, !tim_is_on("NVTX"), __ATOMIC_RELAXED);
}

static void name_this_library(void)
{
    const char *tool = getenv(VARIABLE);
    if (tool && *tool) {
        if (strcmp(basename(tool), TIMEMORY_NVTX_TOOL) != 0)
            tim_recorder()->warn("NVTX ranges are not measured: NVTX takes one tool, and " VARIABLE
                                 " names '%.400s'; unset it",
                                 tool);
        return;
    }
    Dl_info own;
    char path[PATH_MAX];
    if (!dladdr(&is_ignored, &own) || !realpath(own.dli_fname, path) ||
        setenv(VARIABLE, path, 1) != 0)
        tim_recorder()->warn("NVTX ranges are not measured: cannot set " VARIABLE);
}

TIMEMORY_EXPORT void timemory_nvtx_switch(bool on);
void timemory_nvtx_switch(bool on)
{
    __atomic_store_n(&is_ignored, !on, __ATOMIC_RELAXED);
    if (on && tim_recorder())
        name_this_library();
}
