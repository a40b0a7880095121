/* The table of timemory/unstable.h. */
#include "api/core.h"

#include "base/log.h"
#include "instrument/compiled.h"
#include "instrument/function.h"
#include "intercept/cpu.h"
#include "intercept/scan.h"
#include "os/process.h"

const struct timemory_unstable *tim_api_unstable(int version)
{
    static const struct timemory_unstable table = {
        .functions_configure = tim_functions_configure,
        .function_add = tim_function_add,
        .function_entry = tim_entry_pushed,
        .function_hazard = tim_hook_hazard,
        .function_enter = tim_compiled_enter,
        .function_exit = tim_compiled_exit,
        .functions_take_hooks = tim_compiled_take_hooks,
        .functions_forget = tim_functions_forget,
        .watch_libraries = tim_scan_watch_libraries,
        .visit_libraries = tim_scan_visit,
        .is_helper_thread = tim_is_helper_thread,
        .warn = tim_warn,
    };
    return version == TIMEMORY_UNSTABLE_VERSION ? &table : NULL;
}
