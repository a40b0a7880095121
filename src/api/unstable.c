/* The table of timemory/unstable.h. */
#include "api/core.h"

#include "api/attach.h"
#include "base/attachment.h"
#include "base/log.h"
#include "base/runner.h"
#include "instrument/compiled.h"
#include "instrument/function.h"
#include "intercept/cpu.h"
#include "intercept/scan.h"
#include "os/process.h"
#include "settings/variables.h"

static void note_functions_taken(void)
{
    tim_runner_note(TIM_NOTE_FUNCTIONS, "");
}

const struct timemory_unstable *tim_api_unstable(int version)
{
    static const struct timemory_unstable table = {
        .functions_configure = tim_functions_configure,
        .functions_start_compiled = tim_api_start_compiled,
        .function_add = tim_function_add,
        .function_entry = tim_entry_pushed,
        .function_hazard = tim_hook_hazard,
        .note_functions_taken = note_functions_taken,
        .function_enter = tim_compiled_enter,
        .function_exit = tim_compiled_exit,
        .functions_take_hooks = tim_compiled_take_hooks,
        .functions_forget = tim_functions_forget,
        .watch_libraries = tim_scan_watch_libraries,
        .visit_libraries = tim_scan_visit,
        .is_helper_thread = tim_is_helper_thread,
        .attach = tim_api_attach,
        .stop_threads = tim_attachment_stop_threads,
        .print_in_command = tim_attachment_print,
        .variable = tim_variable,
        .warn = tim_warn,
    };
    return version == TIMEMORY_UNSTABLE_VERSION ? &table : NULL;
}
