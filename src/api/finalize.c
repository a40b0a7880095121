/* Where the recorder meets the reports: at the end, and on request. */
#include "api/core.h"

#include <errno.h>
#include <pthread.h>

#include "api/mpi.h"
#include "api/ranks.h"
#include "base/log.h"
#include "base/runner.h"
#include "os/cpu.h"
#include "os/dying.h"
#include "os/file.h"
#include "os/fork.h"
#include "os/lock.h"
#include "os/own_calls.h"
#include "os/pages.h"
#include "os/process.h"
#include "record/late.h"
#include "record/life.h"
#include "record/location.h"
#include "record/recorder.h"
#include "record/source.h"
#include "record/thread.h"
#include "report/views.h"
#include "sample/crash.h"
#include "settings/launch.h"
#include "settings/paths.h"
#include "settings/settings.h"

/* A thread that calls exit waits here for one that is writing, and so does not cut it short. */
static struct tim_mutex writing;
/* A signal handler may call exit while its own thread is writing. */
static TIM_THREAD_LOCAL bool is_writing;
static TIM_THREAD_LOCAL bool is_ending_abruptly;

struct host_state {
    int error;
    int cancel_state;
    int cancel_type;
};

static bool begin_writing(struct host_state *host)
{
    if (is_writing || tim_fork_memory_is_borrowed())
        return false;
    tim_dying_stand_aside();
    is_writing = true;
    host->error = errno;
    pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, &host->cancel_type); /* see tim_lock */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &host->cancel_state);
    tim_mutex_lock(&writing);
    return true;
}

static void end_writing(const struct host_state *host)
{
    /* Many small steps go on without their memory, and not all of them are able to warn. */
    if (TIM_LOAD(tim_pages_ran_out))
        tim_warn("memory ran out, so some settings or measurements may be missing");
    tim_mutex_unlock(&writing);
    is_writing = false;
    tim_dying_stand_aside();
    pthread_setcancelstate(host->cancel_state, NULL);
    pthread_setcanceltype(host->cancel_type, NULL);
    errno = host->error;
}

static void warn_about_reports(int error)
{
    tim_warn("cannot write the reports: %s", tim_error_text(error));
}

static int read_and_write(void *request)
{
    struct tim_profile profile = { 0 };
    tim_hooks_suppressed++; /* this may be a thread of its own */
    TIM_QUIET_FLOATS;       /* unknown figures are NAN */
    int result = tim_store_is_open() ? tim_store_read(&profile) : 0;
    result = result < 0 ? result : tim_ranks_add_to(&profile);
    if (result < 0)
        warn_about_reports(result);
    else
        result = tim_views_write(&profile, request);
    tim_profile_free(&profile);
    tim_hooks_suppressed--;
    return result;
}

/* `directory` may be NULL. */
static int write_views(const char *directory, bool components, bool at_exit)
{
    /* Under `writing`; too large for a small thread's stack. */
    static char folder[PATH_MAX];
    static char prefix[PATH_MAX];

    tim_lock();
    /* While the program runs on, it may change directory between two files. */
    snprintf(folder, sizeof folder, "%s",
             directory                  ? directory
             : tim_recorder_is_closed() ? tim_location_short_folder()
                                        : tim_location_folder());
    struct tim_views_request request = { folder, prefix,
                                         !(tim_ranks_were_merged() && tim_launch_rank() == 0) &&
                                             !tim_location_has_plain_names(),
                                         components, .stdout_fd = -1 };
    tim_unlock();
    int result = tim_output_prefix(prefix);
    if (result < 0) {
        warn_about_reports(result);
        return result;
    }
    if (components &&
        (tim_setting_flag(TIM_SETTING_COUT_OUTPUT) || tim_setting_flag(TIM_SETTING_DART_OUTPUT)))
        request.stdout_fd = tim_flushed_stdout(at_exit);
    return tim_descriptors_are_used_up()
               ? tim_call_with_own_descriptors(read_and_write, &request, request.stdout_fd)
               : read_and_write(&request);
}

/* A tree of processes under `timemory run` gets one set of views. A program that knows of timemory
 * may have settings and metadata of its own for them. Otherwise the runner writes them. */
static bool takes_on_views(void)
{
    if (!tim_runner_is_present())
        return true;
    tim_lock();
    bool is_first = tim_location_is_first_of_run();
    bool is_elsewhere = !tim_runner_uses_folder(tim_location_folder());
    tim_unlock();
    if (is_elsewhere)
        return is_first || tim_api_is_initialized();
    if (!is_first || !tim_api_is_initialized())
        return false;
    tim_runner_note(TIM_NOTE_VIEWS, "");
    return true;
}

static bool is_wanted_even_if_empty(void)
{
    return tim_setting_flag(TIM_SETTING_ENABLED) && !tim_fork_is_child();
}

/* Under `writing`. They wait for the merge of ranks, or for the exit if that never comes. */
static bool are_views_due;

static void write_due_views(bool at_exit)
{
    if (!are_views_due || (tim_ranks_merge_is_ahead() && !at_exit && !tim_is_dying()))
        return;
    are_views_due = false;
    if (!tim_ranks_were_merged() || tim_launch_rank() == 0)
        write_views(NULL, tim_setting_flag(TIM_SETTING_AUTO_OUTPUT), at_exit);
}

static bool keeps_file(bool wanted)
{
    return wanted && tim_setting_flag(TIM_SETTING_FILE_OUTPUT) &&
           (tim_is_dying() || !tim_ranks_cover_process());
}

static void settle_at_end(void)
{
    tim_late_settle(TIMEMORY_END);
}

static void finish(bool at_exit)
{
    tim_recorder_start();
    /* These run the program's hooks, which after a crash may never return. */
    tim_crash_attempt(tim_sources_finish);
    if (tim_setting_flag(TIM_SETTING_STACK_CLEARING))
        tim_crash_attempt(tim_thread_end_regions);
    tim_crash_attempt(settle_at_end);
    tim_recorder_close();
    tim_crash_attempt(tim_life_end_process);
    if (!tim_fork_is_child())
        tim_sets_check_switches(); /* only now are all of the program's own components known */
    bool even_if_empty = is_wanted_even_if_empty();
    if (even_if_empty && !at_exit)
        tim_store_open();
    if (!tim_store_is_open())
        return;

    bool wanted = even_if_empty || !tim_store_is_empty();
    bool automatic = tim_setting_flag(TIM_SETTING_AUTO_OUTPUT);
    are_views_due = wanted && takes_on_views() && (automatic || !at_exit);
    tim_store_finish(keeps_file(wanted));
    write_due_views(at_exit);
    if (tim_setting_flag(TIM_SETTING_BANNER))
        tim_inform("finalized");
}

static void finalize(bool at_exit)
{
    struct host_state host;
    if (!begin_writing(&host))
        return;
    if (!tim_recorder_is_closed())
        finish(at_exit);
    else if (!tim_fork_is_child())
        write_due_views(at_exit);
    end_writing(&host);
}

void tim_api_finish_after_merge(void)
{
    struct host_state host;
    if (!tim_recorder_is_closed() || !begin_writing(&host))
        return;
    if (tim_store_is_open() && tim_ranks_cover_process())
        tim_store_discard();
    write_due_views(false);
    end_writing(&host);
}

void tim_api_finalize(void)
{
    tim_mpi_precede_finalization();
    finalize(false);
}

static void finalize_in_parent(void *unused)
{
    (void) unused;
    if (tim_is_main_thread())
        tim_api_finalize_at_exit();
}

void tim_api_finalize_at_exit(void)
{
    /* A vfork child that calls exit uses up its parent's exit handlers and destructors. Those of
     * the thread have been run by now, so a new one is left for the parent. */
    if (tim_fork_memory_is_borrowed())
        tim_call_at_thread_end(finalize_in_parent);
    else if (tim_recorder_is_started())
        finalize(true);
}

/* The caller may be a signal handler, or the child of a threaded process. Reports could call malloc
 * and the dynamic loader, so there are none. */
void tim_api_finalize_abruptly(void)
{
    struct host_state host;
    if (!begin_writing(&host))
        return;
    if (!tim_recorder_is_closed()) {
        tim_sources_finish();
        is_ending_abruptly = true;
        tim_thread_end_regions();
        tim_late_settle(TIMEMORY_ABRUPT_END);
        tim_recorder_close();
        if (tim_store_is_open())
            tim_store_finish((is_wanted_even_if_empty() || !tim_store_is_empty()) &&
                             tim_setting_flag(TIM_SETTING_FILE_OUTPUT));
    }
    end_writing(&host);
}

bool tim_api_is_ending_abruptly(void)
{
    return is_ending_abruptly;
}

void tim_api_note_exec(bool begins)
{
    struct host_state host;
    if (!tim_store_is_open() || !begin_writing(&host))
        return;
    if (!tim_recorder_is_closed()) {
        tim_store_mark_finished(begins);
        tim_store_checkpoint(false);
    }
    end_writing(&host);
}

void tim_api_save_profile(void)
{
    struct host_state host;
    if (!tim_store_is_open() || !begin_writing(&host))
        return;
    tim_late_settle(TIMEMORY_SNAPSHOT);
    tim_hooks_suppressed++;
    tim_store_checkpoint(false);
    tim_hooks_suppressed--;
    end_writing(&host);
}

static int report_now(const char *directory)
{
    if (tim_recorder_is_closed())
        return -ESHUTDOWN;
    if (!tim_store_is_open())
        return 0; /* nothing has been recorded */
    tim_late_settle(TIMEMORY_SNAPSHOT);
    tim_hooks_suppressed++;
    int copied = tim_store_checkpoint(false);
    int written = write_views(directory, true, false);
    tim_hooks_suppressed--;
    return written < 0 ? written : copied;
}

int tim_api_write_report(const char *directory)
{
    if (directory && (!directory[0] || strlen(directory) >= PATH_MAX))
        return directory[0] ? -ENAMETOOLONG : -ENOENT;
    struct host_state host;
    if (!begin_writing(&host))
        return -EBUSY;
    int result = report_now(directory);
    end_writing(&host);
    return result;
}
