/* TIMEMORY_FUNCTIONS: libtimemory-functions finds the functions, with libraries that we may not
 * link. See adapters/functions/functions.h. */
#include <dlfcn.h>

#include "base/log.h"
#include "base/runner.h"
#include "instrument/tool.h"
#include "intercept/hook.h"
#include "os/objects.h"
#include "os/process.h"
#include "record/source.h"
#include "settings/settings.h"

static void load_adapter(void)
{
    if (tim_is_set_id() || !tim_objects_are_dynamic()) {
        tim_warn("TIMEMORY_FUNCTIONS is ignored in a set-uid or statically linked program");
        return;
    }
    void *adapter = tim_tool_open("libtimemory-functions.so");
    void (*start)(void) = adapter ? dlsym(adapter, "timemory_functions_start") : NULL;
    if (start)
        start();
    else
        tim_warn("no functions are measured: %s. That library is built if libelf-dev is installed",
                 dlerror());
}

static void follow_settings(void)
{
    static bool is_loaded;

    if (!*tim_setting_text(TIM_SETTING_FUNCTIONS) || !tim_setting_flag(TIM_SETTING_ENABLED) ||
        TIM_EXCHANGE(is_loaded, true))
        return;
    tim_hooks_suppressed++;
    load_adapter();
    tim_hooks_suppressed--;
}

const struct tim_source tim_source_functions = {
    .variable = "TIMEMORY_FUNCTIONS",
    .follow_settings = follow_settings,
};
