/* TIMEMORY_GPU: cupti_activity measures all launches, not only those in its regions. */
#include <dlfcn.h>

#include <timemory/unstable.h>

#include "components/registry.h"
#include "os/own_calls.h"
#include "os/tool.h"
#include "record/set.h"
#include "record/source.h"
#include "settings/settings.h"

static void follow_settings(void)
{
    static bool is_held;

    bool wanted = tim_setting_flag(TIM_SETTING_GPU) && tim_setting_flag(TIM_SETTING_ENABLED) &&
                  tim_set_can_measure(tim_component_named("cupti_activity"));
    if (TIM_EXCHANGE(is_held, wanted) == wanted)
        return;
    tim_hooks_suppressed++;
    /* The component has been found in it. */
    ((void (*)(int)) dlsym(tim_tool_open(TIMEMORY_GPU_TOOL), "timemory_gpu_hold"))(wanted ? 1 : -1);
    tim_hooks_suppressed--;
}

const struct tim_source tim_source_gpu = {
    .variable = "TIMEMORY_GPU",
    .follow_settings = follow_settings,
};
