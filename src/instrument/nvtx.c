/* TIMEMORY_NVTX: libtimemory-nvtx does the measuring. */
#include <dlfcn.h>

#include <timemory/unstable.h>

#include "base/log.h"
#include "build_options.h"
#include "os/own_calls.h"
#include "os/process.h"
#include "os/tool.h"
#include "record/source.h"
#include "settings/settings.h"

static void follow_settings(void)
{
    static bool is_on;

    bool wanted = tim_setting_flag(TIM_SETTING_NVTX) && !tim_is_set_id();
    if (TIM_EXCHANGE(is_on, wanted) == wanted)
        return;
    if (!TIM_USE_NVTX) {
        tim_warn("NVTX ranges are not measured: " TIM_USE_NVTX_REASON);
        return;
    }
    tim_hooks_suppressed++;
    void *library = tim_tool_open(TIMEMORY_NVTX_TOOL);
    void (*turn)(bool) = library ? (void (*)(bool)) dlsym(library, "timemory_nvtx_switch") : NULL;
    if (turn)
        turn(wanted);
    else
        tim_warn("NVTX ranges are not measured: %s", dlerror());
    tim_hooks_suppressed--;
}

const struct tim_source tim_source_nvtx = {
    .variable = "TIMEMORY_NVTX",
    .follow_settings = follow_settings,
};
