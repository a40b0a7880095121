/* Finds a job's profiles and follows them. A file is indexed again only when it has grown. */
#include "cli/top.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "cli/inputs.h"
#include "cli/mapped.h"
#include "cli/processes.h"
#include "os/clock.h"
#include "os/file.h"

#define INTERVAL_NS TIM_NS_PER_SECOND
#define FIRST_INTERVAL_NS (TIM_NS_PER_SECOND / 4)
/* The pause is this many times what a look cost, so a huge profile takes 5 % of a core. */
#define REST_FACTOR 20
#define DEEPEST_FAMILY 64

struct tim_process *tim_top_described(const struct tim_top_process *process)
{
    return process->profile.processes.count ? process->profile.processes.items : NULL;
}

static const char *keep_text(struct tim_labels *labels, const char *text)
{
    const struct tim_label *label = tim_labels_add(labels, text, strlen(text));
    return label ? label->text : NULL;
}

static void note_problem(struct tim_top_job *job, const char *path, const char *cause)
{
    snprintf(job->problem, sizeof job->problem, "%s: %s", path, cause);
}

/* What was read before stays if this fails: a mapping outlives its file. */
static bool read_file(struct tim_top_job *job, struct tim_top_process *process, const char *path)
{
    struct tim_profile fresh = { 0 };
    int result = tim_profile_add_file(&fresh, path);
    if (result < 0 && result != -ENOENT)
        note_problem(job, path, fresh.problem);
    /* Ranks are merged only as they end, and were watched in their own files. */
    if (result < 0 || fresh.merged_files.count ||
        (process->is_read && fresh.processes.items->started_ns != process->started_ns)) {
        tim_profile_free(&fresh);
        return false;
    }
    tim_profile_free(&process->profile);
    process->profile = fresh;
    process->activity.threads.count = process->activity.laps.count = 0;
    for (size_t i = 0; i < process->regions.count; i++)
        process->regions.items[i].path = 0; /* a worker's parent may be settled anew */

    struct tim_process *described = fresh.processes.items;
    tim_find_fate(described);
    process->is_read = true;
    process->is_launcher = described->outcome != NULL;
    process->pid = described->pid;
    process->rank = described->rank;
    process->started_ns = described->started_ns;
    return true;
}

/* A copy never changes, but another file may take its name. */
static void read_if_replaced(struct tim_top_job *job, struct tim_top_process *process)
{
    struct stat now;
    const struct stat *then = &process->status;
    if (stat(process->file, &now) != 0 ||
        (process->is_read && now.st_ino == then->st_ino && now.st_size == then->st_size &&
         now.st_mtim.tv_sec == then->st_mtim.tv_sec &&
         now.st_mtim.tv_nsec == then->st_mtim.tv_nsec) ||
        !read_file(job, process, process->file))
        return;
    process->status = now;
    char path[PATH_MAX];
    const struct tim_process *described = tim_top_described(process);
    if (described->checkpoint_ns && tim_find_original(path, process->file, described) &&
        read_file(job, process, path))
        process->original = keep_text(&job->names, path);
}

static void release(struct tim_top_process *process)
{
    TIM_ARRAY_FREE(process->regions);
    TIM_ARRAY_FREE(process->rates);
    if (!process->finished)
        return; /* its last places are still shown */
    tim_activity_free(&process->activity);
    tim_profile_free(&process->profile);
}

static bool look_at(struct tim_top_job *job, struct tim_top_process *process)
{
    struct tim_process *described = tim_top_described(process);
    if (!described || described->is_copy || described->fate == TIM_FATE_UNKNOWN)
        read_if_replaced(job, process);
    if (!(described = tim_top_described(process)))
        return true;

    /* First, so that what we then read of a dead process is its last state. */
    tim_find_fate(described);
    struct tim_activity *activity = &process->activity;
    int result = tim_activity_read(activity, described);
    if (result == 0 && activity->outgrown &&
        read_file(job, process, process->original ? process->original : process->file))
        result = tim_activity_read(activity, described = tim_top_described(process));
    if (result < 0)
        return false;

    const struct tim_outcome *outcome = described->outcome;
    process->finished = outcome ? outcome->ending != TIM_ENDING_UNKNOWN : activity->finished;
    /* A process calls itself finished before an exec, which may fail. */
    process->has_ended =
        described->fate == TIM_FATE_DIED || (process->finished && described->is_copy);
    process->elapsed_ns =
        (double) (activity->tick - activity->started_tick) * activity->ns_per_tick;
    if (outcome && !process->has_ended)
        process->elapsed_ns = (double) tim_clock_ns(CLOCK_REALTIME) - (double) process->started_ns;
    if (!job->command || outcome)
        job->command = keep_text(&job->labels, described->command);

    bool added = outcome || tim_top_add_process(job, process);
    if (process->has_ended)
        release(process);
    return added;
}

static bool add_file(struct tim_top_job *job, const char *name)
{
    char path[PATH_MAX];
    bool is_named = strcmp(name, job->prefix) == 0;
    if (!is_named && (name[0] == '.' || !tim_is_profile_name(name) ||
                      strncmp(name, job->prefix, strlen(job->prefix)) != 0))
        return true;
    if (snprintf(path, sizeof path, "%s/%s", job->folder, name) >= PATH_MAX ||
        tim_labels_find(&job->names, path, strlen(path)))
        return true;
    struct tim_top_process added = { .file = keep_text(&job->names, path) };
    if (!added.file || !TIM_ARRAY_RESERVE(job->processes, job->processes.count + 1))
        return false;
    if (tim_profile_peek_start(path, &added.started_ns) < 0)
        added.started_ns = INT64_MAX;
    job->processes.items[job->processes.count++] = added;
    return true;
}

static int compare_starts(const void *first, const void *second)
{
    const struct tim_top_process *a = first, *b = second;
    return (a->started_ns > b->started_ns) - (a->started_ns < b->started_ns);
}

static bool add_new_files(struct tim_top_job *job)
{
    size_t known = job->processes.count;
    bool has_memory = true;
    DIR *listing = opendir(job->folder);
    for (struct dirent *entry; has_memory && listing && (entry = readdir(listing));)
        has_memory = add_file(job, entry->d_name);
    if (listing)
        closedir(listing);
    if (job->processes.count > known)
        qsort(job->processes.items, job->processes.count, sizeof *job->processes.items,
              compare_starts);
    return has_memory;
}

void tim_top_look(struct tim_top_job *job)
{
    int64_t used_ns = tim_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    int64_t now = tim_clock_ns(CLOCK_MONOTONIC);
    int64_t calendar_ns = tim_clock_ns(CLOCK_REALTIME);
    bool is_first = !job->last_look_ns;
    job->problem[0] = '\0';
    bool has_memory = add_new_files(job);

    tim_top_begin_sample(job, is_first ? 0 : (double) (now - job->last_look_ns));
    bool had_ended = job->has_ended;
    job->has_ended = true;
    for (size_t i = 0; i < job->processes.count; i++) {
        struct tim_top_process *process = &job->processes.items[i];
        has_memory &= process->has_ended || look_at(job, process);
        job->has_ended &= process->has_ended || process->finished || !process->is_read;
    }
    /* After the end, the last figures stay. */
    if (!had_ended || !job->has_ended)
        has_memory &= tim_top_sum_up(job);
    if (!has_memory)
        note_problem(job, job->folder, tim_error_text(-ENOMEM));

    used_ns = tim_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - used_ns;
    job->interval_ns = is_first ? FIRST_INTERVAL_NS : TIM_MAX(INTERVAL_NS, used_ns * REST_FACTOR);
    job->last_look_ns = now;
    job->previous_look_ns = calendar_ns;
}

static bool descends_from(pid_t pid, pid_t ancestor)
{
    for (int level = 0; level < DEEPEST_FAMILY && pid > 1; level++)
        if ((pid = tim_process_status(pid).parent) == ancestor)
            return true;
    return false;
}

static bool find_by_pid(char file[PATH_MAX], const char *typed)
{
    pid_t pid = strlen(typed) < 10 ? (pid_t) strtol(typed, NULL, 10) : 0;
    if (!tim_process_status(pid).state) {
        tim_inform("%s: no such process or path", typed);
        return false;
    }
    int result = tim_find_mapped(file, pid);
    DIR *listing = result < 0 ? opendir("/proc") : NULL;
    for (struct dirent *entry; result < 0 && listing && (entry = readdir(listing));) {
        pid_t other = (pid_t) strtol(entry->d_name, NULL, 10);
        if (descends_from(other, pid) && tim_find_mapped(file, other) == 0)
            result = 0;
    }
    if (listing)
        closedir(listing);
    if (result == -ENOENT)
        tim_inform("neither process %s nor a descendant has a profile mapped: none has recorded "
                   "yet, or TIMEMORY_LIVE or TIMEMORY_FILE_OUTPUT is off",
                   typed);
    else if (result < 0)
        tim_inform("cannot look into process %s: %s", typed, tim_error_text(result));
    return result == 0;
}

/* In node-local memory all runs share one folder. */
static void narrow_to_run(struct tim_top_job *job, const char *file)
{
    struct tim_profile profile = { 0 };
    if (tim_profile_add_file(&profile, file) == 0)
        snprintf(job->prefix, sizeof job->prefix, "timemory-%s-%s-", profile.processes.items->run,
                 profile.processes.items->host);
    tim_profile_free(&profile);
}

bool tim_top_open(struct tim_top_job *job, const char *target)
{
    struct stat status;
    bool exists = stat(target, &status) == 0;
    bool is_pid = !exists && *target && !target[strspn(target, "0123456789")];
    char file[PATH_MAX];
    if (!(is_pid ? find_by_pid(file, target) : tim_inputs_find_file(file, target)))
        return false;

    const char *slash = strrchr(file, '/');
    snprintf(job->folder, sizeof job->folder, "%.*s", slash ? (int) TIM_MAX(slash - file, 1) : 1,
             slash ? file : ".");
    bool is_node_local = is_pid && strcmp(job->folder, TIM_NODE_LOCAL_FOLDER) == 0;
    if (is_node_local || (exists && S_ISREG(status.st_mode)))
        snprintf(job->prefix, sizeof job->prefix, "%s", slash ? slash + 1 : file);
    if (is_node_local)
        narrow_to_run(job, file);
    job->hint = is_pid ? NULL : target;

    tim_top_look(job);
    if (!job->command)
        tim_inform("%s", job->problem[0] ? job->problem : "the profile has gone");
    return job->command != NULL;
}

void tim_top_close(struct tim_top_job *job)
{
    for (size_t i = 0; i < job->processes.count; i++) {
        job->processes.items[i].finished = true;
        release(&job->processes.items[i]);
    }
    for (size_t i = 0; i < TIM_TOP_SAMPLES; i++)
        TIM_ARRAY_FREE(job->samples[i].works);
    TIM_ARRAY_FREE(job->processes);
    TIM_ARRAY_FREE(job->paths);
    TIM_ARRAY_FREE(job->busiest);
    tim_map_free(&job->children);
    tim_labels_free(&job->names);
    tim_labels_free(&job->labels);
}
