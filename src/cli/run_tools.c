/* How Kokkos, Python, CUDA and NVTX are told to load our tool for them. */
#include "cli/run.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <timemory/unstable.h>

#include "base/log.h"
#include "build_options.h"
#include "settings/settings.h"

#define PYTHON_FOLDER "/timemory/python" /* beside the library */

/* Kokkos knew only this variable at first. Later versions abort if the two differ. */
bool tim_run_tell_old_kokkos(struct tim_run *run, const char *tool)
{
    (void) run;
    return tim_run_set_variable("KOKKOS_PROFILE_LIBRARY", tool);
}

/* An interpreter imports the sitecustomize module that it finds first. */
bool tim_run_tell_python(struct tim_run *run, const char *value)
{
    (void) value;
    char folder[PATH_MAX + sizeof PYTHON_FOLDER];
    if (!tim_run_find_library(folder))
        return false;
    memcpy(strrchr(folder, '/'), PYTHON_FOLDER, sizeof PYTHON_FOLDER);
    run->profiles_python = true;
    return tim_run_extend_variable("PYTHONPATH", folder, ':', true);
}

/* The path of an adapter beside the library, which need not exist. */
static bool find_tool(char path[PATH_MAX + NAME_MAX], const char *file)
{
    if (!tim_run_find_library(path))
        return false;
    snprintf(strrchr(path, '/') + 1, NAME_MAX, "%s", file);
    return true;
}

/* Without that, as when another tool has the variable, CUPTI starts with the program. NCCL's calls
 * come along unless the user has a setting for them. */
bool tim_run_tell_cuda(struct tim_run *run, const char *value)
{
    (void) run, (void) value;
    char tool[PATH_MAX + NAME_MAX];
    const char *other = getenv(TIMEMORY_GPU_VARIABLE);
    return (!TIM_BUILD_NCCLP_LIBRARY || tim_setting_origin(TIM_SETTING_NCCLP) != TIM_FROM_DEFAULT ||
            tim_run_set_variable("TIMEMORY_NCCLP", "on")) &&
           find_tool(tool, TIMEMORY_GPU_TOOL) &&
           (!TIM_USE_CUPTI || (other && *other) || access(tool, F_OK) != 0 ||
            tim_run_set_variable(TIMEMORY_GPU_VARIABLE, tool));
}

/* The library would set the variable too, but other libraries' constructors may come first. It
 * is also the one to say that another tool keeps its place. */
bool tim_run_tell_nvtx(struct tim_run *run, const char *value)
{
    (void) value;
    char tool[PATH_MAX + NAME_MAX];
    if (!find_tool(tool, TIMEMORY_NVTX_TOOL))
        return false;
    if (!TIM_USE_NVTX || access(tool, F_OK) != 0) {
        tim_inform("cannot measure NVTX ranges: %s",
                   TIM_USE_NVTX ? TIMEMORY_NVTX_TOOL " is missing" : TIM_USE_NVTX_REASON);
        return false;
    }
    run->follows_nvtx = true;
    const char *other = getenv(TIMEMORY_NVTX_VARIABLE);
    return (other && *other) || tim_run_set_variable(TIMEMORY_NVTX_VARIABLE, tool);
}
