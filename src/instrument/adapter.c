/* TIMEMORY_FUNCTIONS: libtimemory-functions finds the functions, with libraries that we may not
 * link. See adapters/functions/functions.h. */
#include "instrument/adapter.h"

#include <dlfcn.h>

#include "base/log.h"
#include "base/runner.h"
#include "build_options.h"
#include "intercept/call_cost.h"
#include "intercept/hook.h"
#include "os/objects.h"
#include "os/process.h"
#include "os/tool.h"
#include "record/source.h"
#include "record/ticks.h"
#include "settings/settings.h"

static void (*stop)(void);

static void load_adapter(void)
{
    if (tim_is_set_id() || !tim_objects_are_dynamic()) {
        tim_warn(
            "functions are neither patched nor named in a set-uid or statically linked program");
        return;
    }
    if (!TIM_USE_LIBELF) {
        tim_warn("functions are neither patched nor named: " TIM_USE_LIBELF_REASON);
        return;
    }
    void *adapter = tim_tool_open("libtimemory-functions.so");
    void (*start)(void) = adapter ? dlsym(adapter, "timemory_functions_start") : NULL;
    stop = adapter ? dlsym(adapter, "timemory_functions_stop") : NULL;
    if (start)
        start();
    else
        tim_warn("functions are neither patched nor named: %s", dlerror());
}

void tim_adapter_stop(void)
{
    if (stop)
        stop();
}

void tim_adapter_start(void)
{
    static bool is_loaded;

    if (TIM_EXCHANGE(is_loaded, true))
        return;
    uint64_t start = tim_ticks();
    tim_hooks_suppressed++;
    load_adapter();
    tim_hooks_suppressed--;
    tim_cost_note_preparation(start);
}

static void follow_settings(void)
{
    if (*tim_setting_text(TIM_SETTING_FUNCTIONS) && tim_setting_flag(TIM_SETTING_ENABLED))
        tim_adapter_start();
}

const struct tim_source tim_source_functions = {
    .variable = "TIMEMORY_FUNCTIONS",
    .follow_settings = follow_settings,
};
