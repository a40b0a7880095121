/* The table of timemory/unstable.h. */
#include "api/core.h"

#include "api/amounts.h"
#include "api/attach.h"
#include "api/ranks.h"
#include "base/attachment.h"
#include "base/log.h"
#include "base/runner.h"
#include "components/user_bundles.h"
#include "instrument/compiled.h"
#include "instrument/function.h"
#include "intercept/cpu.h"
#include "intercept/scan.h"
#include "os/process.h"
#include "record/recorder.h"
#include "record/ticks.h"
#include "record/waits.h"
#include "settings/settings.h"
#include "settings/variables.h"

static void note_functions_taken(void)
{
    tim_runner_note(TIM_NOTE_FUNCTIONS, "");
}

static void add_default_members(const char *user_bundle, const char *components)
{
    tim_user_bundle_add_defaults(tim_component_named(user_bundle), components);
    if (tim_recorder_is_started())
        tim_recorder_advance_generation();
}

static bool observe(const char *symbol, bool (*see)(const uintptr_t *, const void *))
{
    struct tim_hook *hook = tim_allocate_forever(sizeof *hook);
    if (!hook)
        return false;
    *hook = (struct tim_hook){ .symbol = symbol,
                               .kind = TIM_HOOK_SOMETIMES,
                               .priority = TIM_PRIORITY_COUNTING,
                               .wants = see };
    return tim_hooks_add(hook) && tim_hooks_apply();
}

static bool wrap(struct timemory_wrapper *wrapper)
{
    struct tim_hook *hook = tim_allocate_forever(sizeof *hook);
    if (!hook)
        return false;
    *hook = (struct tim_hook){ .matches = wrapper->matches,
                               .kind = TIM_HOOK_TYPED,
                               .priority = TIM_PRIORITY_COUNTING,
                               .function = wrapper->function };
    wrapper->hook = hook;
    return tim_hooks_add(hook) && tim_hooks_apply();
}

static struct timemory_wrapped take_call(const struct timemory_wrapper *wrapper)
{
    struct tim_link *link = tim_link_take(wrapper->hook);
    return (struct timemory_wrapped){ tim_link_original(link), link->symbol, &link->note,
                                      tim_hooks_suppressed > 0 };
}

static double merge_timeout(void)
{
    return tim_setting_real(TIM_SETTING_MPI_TIMEOUT);
}

static uint64_t ticks(void)
{
    return tim_ticks();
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
        .wrap = wrap,
        .take_call = take_call,
        .observe = observe,
        .save_profile = tim_api_save_profile,
        .ticks = ticks,
        .thread = tim_waits_thread,
        .add_wait = tim_waits_add,
        .add_default_members = add_default_members,
        .charge = tim_api_charge,
        .warn = tim_warn,
        .rank_join = tim_ranks_join,
        .merge_timeout = merge_timeout,
        .merge_begin = tim_ranks_begin,
        .merge_fold = tim_ranks_fold,
        .merge_bytes = tim_ranks_bytes,
        .merge_write = tim_ranks_write,
        .merge_end = tim_ranks_end,
    };
    return version == TIMEMORY_UNSTABLE_VERSION ? &table : NULL;
}
