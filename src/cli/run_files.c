/* `timemory run` finishes the files that its processes left undone. */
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
#include "profile/format.h"
#include "report/views.h"
#include "settings/launch.h"
#include "settings/paths.h"
#include "settings/settings.h"

#define MOST_NAMES 100000
#define FIRST_NAP_NS (TIM_NS_PER_SECOND / 128)
#define LAST_NAP_NS (FIRST_NAP_NS * 64)

int tim_run_choose_name(char path[PATH_MAX], const struct tim_run *run, const char *prefix,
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

/* A compact copy would claim to have all the rows of a partial file. */
static int write_copy(const char *path, const struct tim_process *process)
{
    struct tim_span bytes = tim_process_bytes(process);
    if (!process->partial)
        return process->finished ? tim_profile_write_compact(path, &bytes, 1)
                                 : tim_profile_write_posthumous(path, &bytes);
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
    int result = tim_run_choose_name(destination, run, "", process);
    result = result < 0 ? result : write_copy(destination, process);
    if (result < 0)
        tim_warn("cannot copy '%.400s' to '%.400s': %s", path, run->folder, tim_error_text(result));
    else
        tim_file_remove(path);
}

static const struct tim_file_header *live_header(const struct tim_process *process)
{
    return (const void *) tim_process_bytes(process).bytes;
}

/* The process may finish meanwhile, and then our copy has replaced its last one. The descriptor
 * leads to its file even after it has removed that. */
static void copy_living(const char *destination, const char *path,
                        const struct tim_process *process)
{
    int fd = tim_file_open(path, O_RDONLY);
    if (fd < 0)
        return;
    struct tim_span bytes = tim_process_bytes(process);
    if (tim_profile_write_compact(destination, &bytes, 1) == 0 &&
        TIM_ACQUIRE(live_header(process)->flags) & TIM_FILE_FINISHED) {
        char held[32];
        struct tim_profile last = { 0 };
        snprintf(held, sizeof held, "/proc/self/fd/%d", fd);
        if (tim_profile_add_file(&last, held) == 0)
            write_copy(destination, last.processes.items);
        tim_profile_free(&last);
    }
    tim_file_close(fd);
}

/* Returns whether the process is one to wait for. */
typedef bool visitor(const struct tim_run *run, const char *path,
                     const struct tim_process *process);

/* The living of other ranks on this node are left to their own commands. */
static bool collect(const struct tim_run *run, const char *path, const struct tim_process *process)
{
    if (process->fate == TIM_FATE_DIED)
        bring_home(run, path, process);
    return process->fate == TIM_FATE_RUNNING && process->rank == tim_launch_rank();
}

/* Only an existing checkpoint is replaced: a process that has not chosen its name yet would take
 * the next one, and count twice. */
static bool renew(const struct tim_run *run, const char *path, const struct tim_process *process)
{
    char destination[PATH_MAX];
    if (!collect(run, path, process))
        return false;
    if (!process->partial && !process->finished &&
        tim_run_choose_name(destination, run, "", process) == 0 && tim_file_exists(destination))
        copy_living(destination, path, process);
    return true;
}

/* A process that ended in exec left its file at the size that it had reserved. */
static bool compact(const struct tim_run *run, const char *path, const struct tim_process *process)
{
    (void) run;
    if (process->fate == TIM_FATE_DIED && process->finished && !process->is_copy)
        write_copy(path, process);
    return false;
}

static bool visit_file(const struct tim_run *run, const char *path, visitor *visit)
{
    struct tim_profile profile = { 0 };
    bool result = false;
    if (tim_profile_add_file(&profile, path) == 0 &&
        strcmp(profile.processes.items->run, run->id) == 0) {
        struct tim_process *process = profile.processes.items;
        tim_find_fate(process);
        /* It may have added rows, or finished, between our reading and its death. */
        const struct tim_file_header *header = live_header(process);
        bool is_stale = TIM_ACQUIRE(header->size) != tim_process_bytes(process).size ||
                        process->finished != !!(TIM_ACQUIRE(header->flags) & TIM_FILE_FINISHED);
        if (!is_stale || process->fate != TIM_FATE_DIED) {
            result = visit(run, path, process);
        } else if (tim_profile_add_file(&profile, path) == 0) {
            profile.processes.items[1].fate = TIM_FATE_DIED;
            result = visit(run, path, &profile.processes.items[1]);
        }
    }
    tim_profile_free(&profile);
    return result;
}

/* Visits this run's profiles, and returns whether any visit returned true. */
static bool visit_folder(const struct tim_run *run, const char *folder, const char *prefix,
                         visitor *visit)
{
    bool any = false;
    DIR *listing = opendir(folder);
    for (struct dirent *entry; listing && (entry = readdir(listing));) {
        char path[PATH_MAX];
        struct stat status;
        if (strncmp(entry->d_name, prefix, strlen(prefix)) == 0 && entry->d_name[0] != '.' &&
            strncmp(entry->d_name, TIM_RANKS_PREFIX, strlen(TIM_RANKS_PREFIX)) != 0 &&
            snprintf(path, sizeof path, "%s/%s", folder, entry->d_name) < PATH_MAX &&
            lstat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid())
            any |= visit_file(run, path, visit);
    }
    if (listing)
        closedir(listing);
    return any;
}

static bool name_live_folder(char folder[PATH_MAX], const struct tim_run *run)
{
    const char *live = tim_setting_text(TIM_SETTING_LIVE_PATH);
    return *live && snprintf(folder, PATH_MAX, "%s/runs/%s", live, run->id) < PATH_MAX &&
           !tim_paths_meet(folder, run->folder);
}

/* Those that are mapped outside the run's folder. */
static bool visit_away(const struct tim_run *run, visitor *visit)
{
    char text[PATH_MAX];
    snprintf(text, sizeof text, "timemory-%s-", run->id);
    bool any = visit_folder(run, TIM_NODE_LOCAL_FOLDER, text, visit);
    return (name_live_folder(text, run) && visit_folder(run, text, "", visit)) || any;
}

void tim_run_renew_checkpoints(const struct tim_run *run)
{
    if (run->writes_files)
        visit_away(run, renew);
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
    /* A signal for the whole job takes a moment to end the program's descendants. */
    bool waiting = visit_away(run, run->is_doomed ? renew : collect) &&
                   (run->is_doomed || WIFSIGNALED(run->status));
    for (int64_t nap = FIRST_NAP_NS; waiting && nap <= LAST_NAP_NS; nap *= 2) {
        tim_clock_sleep(nap);
        waiting = visit_away(run, nap == LAST_NAP_NS ? renew : collect);
    }

    char folder[PATH_MAX];
    if (name_live_folder(folder, run))
        tim_folder_remove(folder);
    if (tim_launch_rank() <= 0)
        visit_folder(run, run->folder, "", compact);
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
    /* Our stdout is closed by now. CTest finds its measurements on either stream. */
    tim_views_write(profile, &(struct tim_views_request){ .folder = run->output_folder,
                                                          .prefix = prefix,
                                                          .shares_folder = tim_file_is_locked(lock),
                                                          .components = true,
                                                          .stdout_fd = STDERR_FILENO,
                                                          .hides_tables = true });
}
