/* Loading and unloading, and finding the copy of the library that records. */
#include "api/core.h"

#include "api/attach.h"
#include "api/mpi.h"
#include "base/attachment.h"
#include "base/runner.h"
#include "intercept/hook.h"
#include "intercept/process.h"
#include "os/fork.h"
#include "os/objects.h"
#include "os/process.h"
#include "record/frames.h"
#include "record/recorder.h"
#include "record/source.h"
#include "sample/crash.h"
#include "settings/launch.h"

#define NOTE_NAME "timemory"

timemory_create_func_t timemory_create_function;
timemory_delete_func_t timemory_delete_function;

static bool watches_whole_program;

/* The variables may be meant for a program that the `timemory` command is about to run. */
static bool is_asked_for(void)
{
    return tim_sources_are_in_environment() && !tim_objects_first_note(TIM_COMMAND_NOTE);
}

void tim_api_watch_whole_program(void)
{
    static const struct tim_process_endings endings = { tim_api_finalize_abruptly,
                                                        tim_api_note_exec };

    watches_whole_program = true;
    tim_launch_time();
    tim_threads_prepare();
    tim_recorder_start();
    if (tim_runner_is_present())
        tim_process_watch_endings(&endings);
}

/* Early, because the program may have no marker that would start the recorder. */
static void notice_library(void)
{
    if (!tim_recorder_is_started() && !TIM_LOAD(tim_attachment) &&
        (tim_runner_attach() || is_asked_for()) && !tim_api_is_attaching())
        tim_api_watch_whole_program();
    tim_mpi_notice_library();
    tim_hooks_follow_loader();
}

static void finalize_last(void *unused)
{
    (void) unused;
    tim_api_finalize_at_exit();
}

/* The destructors of libraries that do not know of us may come after ours. They free their memory
 * and write their buffers, as libgfortran does for every unit that is still open. */
static void finalize_after_last_copy(void)
{
    if (!watches_whole_program || tim_fork_memory_is_borrowed() ||
        !tim_call_after_destructors(finalize_last))
        tim_api_finalize_at_exit();
}

/* The last copy to go writes the profile. The one that records may well go first: an executable's
 * destructors run before those of its plug-ins. Being pinned, it goes only at exit. */
static void count_copy(int change)
{
    static int copies;

    if (change == 0)
        notice_library();
    else if (TIM_FETCH_ADD(copies, change) + change == 0)
        finalize_after_last_copy();
}

__attribute__((used)) TIM_HIDDEN const struct tim_core tim_own_core = {
    .size = sizeof(struct tim_core),
    .create_hook = &timemory_create_function,
    .delete_hook = &timemory_delete_function,
    .initialize = tim_api_initialize,
    .is_initialized = tim_api_is_initialized,
    .set_paused = tim_api_set_paused,
    .is_enabled = tim_api_is_enabled,
    .reread_environment = tim_api_reread_environment,
    .finalize = tim_api_finalize,
    .write_report = tim_api_write_report,
    .edit_stack = tim_api_edit_stack,
    .push_region = tim_api_push_region,
    .pop_region = tim_api_pop_region,
    .begin_record = tim_api_begin_record,
    .end_record = tim_api_end_record,
    .unique_id = tim_unique_id,
    .begin_site = tim_api_begin_site,
    .end_site = tim_api_end_site,
    .keep_label = tim_api_keep_label,
    .keep_span = tim_api_keep_span,
    .initialize_traces = tim_api_initialize_traces,
    .traces_are_initialized = tim_api_traces_are_initialized,
    .push_trace = tim_api_push_trace,
    .pop_trace = tim_api_pop_trace,
    .name_trace = tim_api_name_trace,
    .trace_name = tim_api_trace_name,
    .is_throttled = tim_api_is_throttled,
    .reset_throttle = tim_api_reset_throttle,
    .count_copy = count_copy,
    .bundle_begin = tim_api_bundle_begin,
    .bundle_end = tim_api_bundle_end,
#define TIM_ENTRY(result, name, parameters, arguments) .name = tim_api_##name,
#include "api/toolkit.def"
#undef TIM_ENTRY
};

/* A symbol would not do: a copy in an executable or in a plug-in need not export any. */
TIM_NOTE_POINTING_TO(NOTE_NAME, tim_own_core);

const struct tim_core *tim_recording_core;

static TIM_COLD const struct tim_core *find_core(void)
{
    const struct tim_core *first = tim_objects_first_note(NOTE_NAME);
    if (!first || first->size < sizeof *first)
        first = &tim_own_core;
    TIM_PUBLISH(tim_recording_core, first);
    return first;
}

/* A program sets the hook variables of the copy that it linked, so changes are passed on. */
static void pass_on_hooks(const struct tim_core *core)
{
    static timemory_create_func_t passed_create;
    static timemory_delete_func_t passed_delete;

    timemory_create_func_t create = TIM_LOAD(timemory_create_function);
    timemory_delete_func_t delete = TIM_LOAD(timemory_delete_function);
    if (create != TIM_LOAD(passed_create)) {
        TIM_STORE(passed_create, create);
        TIM_STORE(*core->create_hook, create);
    }
    if (delete != TIM_LOAD(passed_delete)) {
        TIM_STORE(passed_delete, delete);
        TIM_STORE(*core->delete_hook, delete);
    }
}

const struct tim_core *tim_core(void)
{
    const struct tim_core *core = TIM_ACQUIRE(tim_recording_core);
    if (TIM_LIKELY(core == &tim_own_core))
        return core;
    core = core ? core : find_core();
    pass_on_hooks(core);
    return core;
}

/* Nothing depends on this having run. It does early what is unsafe in a signal handler, and what
 * forked children should inherit. */
__attribute__((constructor(101))) static void load(void)
{
    tim_core()->count_copy(1);
    if (tim_core() != &tim_own_core)
        return;
    tim_objects_pin(&tim_own_core);
    tim_crash_set_finalizer(tim_api_finalize_at_exit);
    tim_fork_epoch();
    tim_launch_time();
    tim_threads_prepare();
    tim_runner_attach();
    notice_library();
    tim_mpi_catch_up();
}

/* Every library calls this, if someone defines it, once it is relocated and before its
 * constructors. No other moment lets us see their calls. A program built for gprof has its own. */
TIMEMORY_EXPORT void __gmon_start__(void);
TIM_WEAK void __gmon_start__(void)
{
    tim_core()->count_copy(0);
}

/* This runs after the program's exit handlers and its own destructors, so their regions count. */
__attribute__((destructor(101))) static void unload(void)
{
    tim_core()->count_copy(-1);
}
