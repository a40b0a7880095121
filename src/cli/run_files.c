/* The files that `timemory run` writes itself: the outcome, and what processes left undone. */
#include "cli/run.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/emit.h"
#include "base/log.h"
#include "cli/names.h"
#include "cli/processes.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/process.h"
#include "profile/compact.h"
#include "profile/outcome.h"
#include "report/views.h"
#include "settings/launch.h"
#include "settings/paths.h"
#include "settings/settings.h"

#define LONGEST_COMMAND 2048
#define MOST_NAMES 100000

static uint64_t to_ns(struct timeval time)
{
    return (uint64_t) time.tv_sec * TIM_NS_PER_SECOND + (uint64_t) time.tv_usec * 1000;
}

struct tim_outcome tim_run_outcome(const struct tim_run *run)
{
    static char command[LONGEST_COMMAND];
    size_t used = 0;
    for (char **word = run->arguments; *word && used < sizeof command; word++)
        used += (size_t) snprintf(command + used, sizeof command - used, "%s%s", used ? " " : "",
                                  *word);
    struct tim_outcome outcome = { .run = run->id,
                                   .command = command,
                                   .label = run->label,
                                   .delay_ns = (uint64_t) run->delay_ns };
    if (run->has_ended) {
        outcome.ending = WIFSIGNALED(run->status) ? TIM_ENDING_SIGNAL : TIM_ENDING_EXIT;
        outcome.code = WIFSIGNALED(run->status) ? WTERMSIG(run->status) : WEXITSTATUS(run->status);
        outcome.elapsed_ns = (uint64_t) run->elapsed_ns;
        outcome.user_ns = to_ns(run->usage.ru_utime);
        outcome.system_ns = to_ns(run->usage.ru_stime);
        outcome.peak_bytes = (uint64_t) run->usage.ru_maxrss * 1024;
    }
    return outcome;
}

/* The name that an earlier copy of this profile has in the run's folder, else the first free. */
static int choose_name(char path[PATH_MAX], const struct tim_run *run, const char *prefix,
                       const struct tim_process *process)
{
    for (int n = 0; n < MOST_NAMES; n++) {
        int64_t started_ns;
        if (snprintf(path, PATH_MAX, "%s/%s%s-%d-%d.tim", run->folder, prefix, process->host,
                     process->pid, n) >= PATH_MAX)
            return -ENAMETOOLONG;
        if (!tim_file_exists(path) ||
            (tim_profile_peek_start(path, &started_ns) == 0 && started_ns == process->started_ns))
            return 0;
    }
    return -EEXIST;
}

void tim_run_write_outcome(const struct tim_run *run)
{
    if (!run->writes_files)
        return;
    char host[TIM_HOST_NAME_SIZE];
    char boot_id[TIM_BOOT_ID_SIZE];
    tim_host_name(host);
    tim_boot_id(boot_id);
    struct tim_outcome outcome = tim_run_outcome(run);
    struct tim_process process = { .run = run->id,
                                   .host = host,
                                   .boot_id = boot_id,
                                   .command = outcome.command,
                                   .pid = run->pid,
                                   .rank = tim_launch_rank(),
                                   .started_ns = run->started_ns,
                                   .started_boottime_ns = run->started_boottime_ns };
    char path[PATH_MAX];
    int result = choose_name(path, run, "run-", &process);
    result = result < 0 ? result : tim_outcome_write(path, &process, &outcome);
    if (result < 0)
        tim_warn("cannot write to '%.800s': %s", run->folder, tim_error_text(result));
}

/* A compact copy would claim to have all the rows of a partial file. */
static int write_copy(const char *path, const struct tim_process *process)
{
    struct tim_span bytes = tim_process_bytes(process);
    if (!process->partial)
        return tim_profile_write_compact(path, &bytes, 1);
    struct tim_emitter out;
    int result = tim_emit_to_file(&out, path);
    if (result < 0)
        return result;
    tim_emit_bytes(&out, bytes.bytes, bytes.size);
    return tim_emit_close(&out);
}

static void bring_home(const struct tim_run *run, const char *path,
                       const struct tim_process *process)
{
    char destination[PATH_MAX];
    int result = choose_name(destination, run, "", process);
    result = result < 0 ? result : write_copy(destination, process);
    if (result < 0)
        tim_warn("cannot copy '%.400s' to '%.400s': %s", path, run->folder, tim_error_text(result));
    else
        tim_file_remove(path);
}

/* A process that ended in exec left its file at the size that it had reserved. */
static void compact(const struct tim_run *run, const char *path, const struct tim_process *process)
{
    (void) run;
    if (process->finished && !process->is_copy)
        write_copy(path, process);
}

/* Visits this run's profiles whose processes are gone. */
static void visit_orphans(const struct tim_run *run, const char *folder, const char *prefix,
                          void (*visit)(const struct tim_run *, const char *,
                                        const struct tim_process *))
{
    DIR *listing = opendir(folder);
    for (struct dirent *entry; listing && (entry = readdir(listing));) {
        char path[PATH_MAX];
        struct stat status;
        if (strncmp(entry->d_name, prefix, strlen(prefix)) != 0 || entry->d_name[0] == '.' ||
            snprintf(path, sizeof path, "%s/%s", folder, entry->d_name) >= PATH_MAX ||
            lstat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_uid != geteuid())
            continue;
        struct tim_profile profile = { 0 };
        if (tim_profile_add_file(&profile, path) == 0 &&
            strcmp(profile.processes.items->run, run->id) == 0 &&
            tim_liveness_of(profile.processes.items) == TIM_IS_GONE)
            visit(run, path, profile.processes.items);
        tim_profile_free(&profile);
    }
    if (listing)
        closedir(listing);
}

/* Rank 0 names all that have ended before it, but this one may end later. */
static void name_own_profiles(const struct tim_run *run)
{
    char host[TIM_HOST_NAME_SIZE];
    char path[PATH_MAX];
    tim_host_name(host);
    struct tim_profile profile = { 0 };
    for (int n = 0;
         snprintf(path, sizeof path, "%s/%s-%d-%d.tim", run->folder, host, run->pid, n) < PATH_MAX;
         n++)
        if (tim_profile_add_file(&profile, path) < 0)
            break;
    tim_names_add(&profile, true);
    tim_profile_free(&profile);
}

void tim_run_collect_profiles(const struct tim_run *run)
{
    if (!run->writes_files)
        return;
    char text[PATH_MAX];
    snprintf(text, sizeof text, "timemory-%s-", run->id);
    visit_orphans(run, TIM_NODE_LOCAL_FOLDER, text, bring_home);

    const char *live = tim_setting_text(TIM_SETTING_LIVE_PATH);
    if (*live && snprintf(text, sizeof text, "%s/runs/%s", live, run->id) < PATH_MAX &&
        !tim_paths_meet(text, run->folder)) {
        visit_orphans(run, text, "", bring_home);
        tim_folder_remove(text);
    }
    if (tim_launch_rank() <= 0)
        visit_orphans(run, run->folder, "", compact);
    else
        name_own_profiles(run);
}

void tim_run_write_views(const struct tim_run *run, const struct tim_profile *profile)
{
    char prefix[PATH_MAX];
    char lock[PATH_MAX];
    if (profile->components.count == 0 || !tim_setting_flag(TIM_SETTING_AUTO_OUTPUT) ||
        tim_output_prefix(prefix) < 0 ||
        snprintf(lock, sizeof lock, "%s/runs/.lock", run->output_folder) >= PATH_MAX)
        return;
    tim_views_write(profile, &(struct tim_views_request){ .folder = run->output_folder,
                                                          .prefix = prefix,
                                                          .shares_folder = tim_file_is_locked(lock),
                                                          .components = true,
                                                          .stdout_fd = -1 });
}
