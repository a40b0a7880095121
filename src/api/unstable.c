/* The table of timemory/unstable.h. */
#include "api/core.h"

#include <errno.h>
#include <unistd.h>

#include "api/amounts.h"
#include "api/attach.h"
#include "api/bundle.h"
#include "api/ranks.h"
#include "api/snapshot.h"
#include "base/attachment.h"
#include "base/log.h"
#include "base/runner.h"
#include "components/user_bundles.h"
#include "instrument/compiled.h"
#include "instrument/function.h"
#include "intercept/cpu.h"
#include "intercept/scan.h"
#include "os/file.h"
#include "os/fork.h"
#include "os/lock.h"
#include "os/process.h"
#include "record/late.h"
#include "record/location.h"
#include "record/recorder.h"
#include "record/source.h"
#include "record/ticks.h"
#include "record/waits.h"
#include "report/plots.h"
#include "settings/launch.h"
#include "settings/paths.h"
#include "settings/reserved.h"
#include "settings/units.h"
#include "settings/variables.h"

static void note_functions_taken(void)
{
    tim_runner_note(TIM_NOTE_FUNCTIONS, "");
}

static void note_python_profiled(void)
{
    tim_runner_note(TIM_NOTE_PYTHON, "");
}

static void end_record_at(uint64_t id, uint64_t tick)
{
    tim_api_end_record_at(id, TIM_RECORD_HOOKED, tick);
}

static int run_folder(char *path)
{
    tim_recorder_start();
    tim_lock();
    int result = tim_location_run_folder(path, tim_location_folder());
    tim_unlock();
    return result;
}

static int output_path(char *path, const char *stem, const char *extension)
{
    char prefix[PATH_MAX];
    char process[16] = "";
    int result = tim_output_prefix(prefix);
    if (result < 0)
        return result;
    tim_lock();
    if (!tim_location_has_plain_names())
        snprintf(process, sizeof process, "-%d", (int) getpid());
    int length = snprintf(path, PATH_MAX, "%s/%s%s%s%s", tim_location_folder(), prefix, stem,
                          process, extension);
    tim_unlock();
    if (length >= PATH_MAX)
        return -ENAMETOOLONG;
    if (tim_path_has_planted_link(path)) /* another tool opens it, and would follow one */
        return -EACCES;
    char *slash = strrchr(path, '/');
    *slash = '\0';
    result = tim_folder_create(path);
    *slash = '/';
    return TIM_MIN(result, 0);
}

static void add_default_members(const char *user_bundle, const char *components)
{
    const struct timemory_component *bundle = tim_component_named(user_bundle);
    if (bundle) /* looking it up needs memory */
        tim_user_bundle_add_defaults(bundle, components);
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
    TIM_PUBLISH(wrapper->hook, hook);
    return tim_hooks_add(hook) && tim_hooks_apply();
}

static struct timemory_wrapped take_call(const struct timemory_wrapper *wrapper)
{
    struct tim_link *link = tim_link_take(TIM_ACQUIRE(wrapper->hook));
    return (struct timemory_wrapped){ tim_link_original(link), link->symbol, &link->note,
                                      tim_hooks_suppressed > 0, link->key };
}

static double merge_timeout(void)
{
    return tim_setting_real(TIM_SETTING_MPI_TIMEOUT);
}

static uint64_t ticks(void)
{
    return tim_ticks();
}

static bool describe_setting(size_t index, struct timemory_setting_description *description)
{
    static const char types[][8] = {
        [TIM_TYPE_FLAG] = "flag", [TIM_TYPE_INTEGER] = "integer", [TIM_TYPE_REAL] = "real",
        [TIM_TYPE_TEXT] = "text", [TIM_TYPE_CHOICE] = "text",
    };

    if (index >= TIM_SETTING_COUNT)
        return false;
    enum tim_setting setting = (enum tim_setting) index;
    const struct tim_setting_info *info = tim_setting_describe(setting);
    *description = (struct timemory_setting_description){
        .name = tim_setting_name(setting),
        .description = info->description,
        .type = info->is_percent ? "percent" : types[info->type],
        .is_set = tim_setting_origin(setting) != TIM_FROM_DEFAULT,
    };
    return true;
}

static double unit(const struct timemory_value *value, char *name, size_t size)
{
    struct tim_display display;
    tim_display_of(value, &display);
    snprintf(name, size, "%s", display.unit);
    return display.unit_size;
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
        .note_python_profiled = note_python_profiled,
        .function_enter = tim_compiled_enter,
        .function_exit = tim_compiled_exit,
        .functions_take_hooks = tim_compiled_take_hooks,
        .functions_forget = tim_functions_forget,
        .watch_libraries = tim_scan_watch_libraries,
        .visit_libraries = tim_scan_visit,
        .is_helper_thread = tim_is_helper_thread,
        .start_helper_thread = tim_start_helper_thread,
        .attach = tim_api_attach,
        .stop_threads = tim_attachment_stop_threads,
        .print_in_command = tim_attachment_print,
        .variable = tim_variable,
        .wrap = wrap,
        .take_call = take_call,
        .observe = observe,
        .save_profile = tim_api_save_profile,
        .finalize_abruptly = tim_api_finalize_abruptly,
        .run_folder = run_folder,
        .has_sources = tim_sources_are_in_environment,
        .ticks = ticks,
        .thread = tim_waits_thread,
        .add_wait = tim_waits_add,
        .add_span = tim_waits_add_span,
        .keep_label = tim_api_keep_label,
        .end_record_at = end_record_at,
        .bundle_destroy_at = tim_bundle_destroy_at,
        .add_default_members = add_default_members,
        .charge = tim_api_charge,
        .capture_origin = tim_late_capture,
        .capture_row = tim_late_capture_row,
        .add_late_laps = tim_late_add,
        .add_settler = tim_late_add_settler,
        .warn = tim_warn,
        .output_path = output_path,
        .rank = tim_launch_rank,
        .fork_epoch = tim_fork_epoch,
        .fork_bypassed_libc = tim_fork_bypassed_libc,
        .is_ending_abruptly = tim_api_is_ending_abruptly,
        .rank_join = tim_ranks_join,
        .merge_timeout = merge_timeout,
        .merge_begin = tim_ranks_begin,
        .merge_fold = tim_ranks_fold,
        .merge_bytes = tim_ranks_bytes,
        .merge_write = tim_ranks_write,
        .merge_end = tim_ranks_end,
        .plot_with = tim_plots_use_python,
        .describe_setting = describe_setting,
        .reserved_settings = { tim_unsupported_names, tim_ignored_names },
        .reread_environment = tim_api_reread_environment,
        .component_at = tim_component_at,
        .component_numbers = TIM_MAX_COMPONENTS,
        .unit = unit,
        .snapshot = tim_snapshot_take,
        .render = tim_snapshot_render,
    };
    return version == TIMEMORY_UNSTABLE_VERSION ? &table : NULL;
}
