/* What is in a run's folder, and which of it is ours. No link is followed. */
#include "cli/runs.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/log.h"
#include "cli/notes.h"
#include "cli/roofline_kept.h"
#include "os/file.h"
#include "profile/outcome.h"
#include "profile/ranks.h"
#include "report/formats/outcome_text.h"

enum entry_kind {
    FOREIGN,
    PROFILE,
    LEFTOVER, /* the mark of the first process, the draft of a killed one, or the roofs */
    NOTES,
};

static bool has_magic(const char *path)
{
    int64_t started_ns;
    return tim_profile_peek_start(path, &started_ns) != -EBADMSG;
}

/* A copy that someone has given a name of their own is theirs. */
static bool is_named_by_us(const char *name)
{
    static regex_t pattern;
    static bool is_compiled;
    if (!is_compiled)
        is_compiled =
            regcomp(&pattern, "^[^.].*-[0-9]+-[0-9]+\\.tim$", REG_EXTENDED | REG_NOSUB) == 0;
    return is_compiled && regexec(&pattern, name, 0, NULL, 0) == 0;
}

static enum entry_kind classify(const char *folder, const char *name, char path[PATH_MAX])
{
    struct stat status;
    if (snprintf(path, PATH_MAX, "%s/%s", folder, name) >= PATH_MAX || lstat(path, &status) != 0)
        return FOREIGN;
    if (S_ISDIR(status.st_mode) && strncmp(name, TIM_NOTES_PREFIX, strlen(TIM_NOTES_PREFIX)) == 0)
        return NOTES;
    if (!S_ISREG(status.st_mode))
        return FOREIGN;
    if (strcmp(name, ".first") == 0 || strcmp(name, TIM_KEPT_ROOFS) == 0 ||
        fnmatch(".timemory-*-*.tmp", name, 0) == 0)
        return LEFTOVER;
    return is_named_by_us(name) && has_magic(path) ? PROFILE : FOREIGN;
}

/* The folder is there for as long as its `timemory run`, which may outlive the program. */
static enum tim_liveness liveness_of_runner(const char *name)
{
    char host[NAME_MAX + 1];
    snprintf(host, sizeof host, "%s", name + strlen(TIM_NOTES_PREFIX));
    char *dash = strrchr(host, '-');
    if (!dash)
        return TIM_IS_GONE;
    *dash = '\0';
    return tim_liveness_of(&(struct tim_process){ .host = host,
                                                  .boot_id = "",
                                                  .pid = (int32_t) strtol(dash + 1, NULL, 10),
                                                  .started_boottime_ns = INT64_MAX });
}

static void take_in_process(struct tim_stored_run *run, const struct tim_process *process)
{
    /* After an exec, a process that has finished its profile lives on. */
    enum tim_liveness liveness = tim_liveness_of(process);
    bool has_ended =
        process->outcome ? process->outcome->ending != TIM_ENDING_UNKNOWN : process->finished;
    if (liveness == TIM_IS_ALIVE || !has_ended)
        run->liveness = TIM_MAX(run->liveness, liveness);
    int64_t ended_ns;
    if (__builtin_add_overflow(process->started_ns, process->elapsed_ns, &ended_ns))
        ended_ns = INT64_MAX;
    run->ended_ns = TIM_MAX(run->ended_ns, ended_ns);
    if (process->started_ns <= run->started_ns) {
        run->started_ns = process->started_ns;
        run->outcome.command = process->command;
    }
}

static void read_files(struct tim_stored_run *run, struct tim_profile *profile)
{
    DIR *listing = opendir(run->folder);
    for (struct dirent *entry; listing && (entry = readdir(listing));) {
        char path[PATH_MAX];
        enum entry_kind kind = classify(run->folder, entry->d_name, path);
        if (kind == NOTES)
            run->liveness = TIM_MAX(run->liveness, liveness_of_runner(entry->d_name));
        if (kind == PROFILE && tim_profile_add_file(profile, path) < 0) {
            tim_warn("%s: %s", path, profile->problem);
            run->unread++;
        }
    }
    if (listing)
        closedir(listing);
}

static const char *keep(struct tim_stored_runs *stored, const char *text)
{
    return tim_arena_copy(&stored->texts, text, strlen(text));
}

/* False without memory. A folder with no profile in it is not a run. */
static bool add_run(struct tim_stored_runs *stored, const char *folder)
{
    struct tim_stored_run run = { .folder = keep(stored, folder),
                                  .started_ns = INT64_MAX,
                                  .outcome = { .command = "", .label = "" } };
    if (!run.folder || !TIM_ARRAY_RESERVE(stored->runs, stored->runs.count + 1))
        return false;
    run.name = strrchr(run.folder, '/') + 1;
    struct tim_profile profile = { 0 };
    read_files(&run, &profile);
    run.unread += tim_profile_settle_ranks(&profile) < 0;
    for (size_t i = 0; i < profile.processes.count; i++)
        take_in_process(&run, &profile.processes.items[i]);
    if (profile.processes.count == 0)
        run.started_ns = 0;
    const char *command = keep(stored, run.outcome.command);

    bool has_memory = tim_profile_gather_outcomes(&profile) == 0;
    run.processes = tim_profile_process_count(&profile);
    for (size_t i = 0; i < run.processes; i++)
        run.unfinished += !profile.processes.items[i].finished;
    if ((run.has_outcome = profile.outcomes.count > 0))
        run.outcome = tim_outcomes_total(profile.outcomes.items, profile.outcomes.count);
    run.outcome.run = run.name;
    run.outcome.command = command;
    run.outcome.label = keep(stored, run.outcome.label);
    tim_profile_free(&profile);
    if (run.processes + run.unread > 0)
        stored->runs.items[stored->runs.count++] = run;
    return has_memory && command && run.outcome.label;
}

static int compare_runs(const void *first, const void *second)
{
    const struct tim_stored_run *a = first, *b = second;
    if (a->started_ns != b->started_ns)
        return a->started_ns < b->started_ns ? -1 : 1;
    return strcmp(a->name, b->name);
}

static bool is_runs_folder(const char *path)
{
    char real[PATH_MAX];
    return realpath(path, real) && strcmp(strrchr(real, '/'), "/runs") == 0;
}

bool tim_stored_runs_read(struct tim_stored_runs *stored, const char *path)
{
    *stored = (struct tim_stored_runs){ 0 };
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/runs", path);
    const char *runs = !tim_file_exists(folder) && is_runs_folder(path) ? path : folder;
    DIR *listing = *path ? opendir(runs) : NULL;
    if (!listing) {
        int error = *path ? errno : ENOENT;
        tim_inform("%s: %s", path,
                   error == ENOENT && tim_file_exists(path)
                       ? "not an output folder, which holds runs/<run>/*.tim"
                       : tim_error_text(-error));
        return false;
    }
    bool has_memory = true;
    for (struct dirent *entry; has_memory && (entry = readdir(listing));) {
        char inner[PATH_MAX];
        struct stat status;
        if (entry->d_name[0] != '.' &&
            snprintf(inner, sizeof inner, "%s/%s", runs, entry->d_name) < PATH_MAX &&
            lstat(inner, &status) == 0 && S_ISDIR(status.st_mode))
            has_memory = add_run(stored, inner);
    }
    closedir(listing);
    if (!has_memory)
        tim_inform("%s: %s", path, tim_error_text(-ENOMEM));
    if (stored->runs.items)
        qsort(stored->runs.items, stored->runs.count, sizeof *stored->runs.items, compare_runs);
    return has_memory;
}

void tim_stored_runs_free(struct tim_stored_runs *stored)
{
    TIM_ARRAY_FREE(stored->runs);
    tim_arena_free(&stored->texts);
}

int tim_stored_run_remove(const struct tim_stored_run *run)
{
    DIR *listing = opendir(run->folder);
    if (!listing)
        return -errno;
    int error = 0;
    for (struct dirent *entry; (entry = readdir(listing));) {
        char path[PATH_MAX];
        enum entry_kind kind = classify(run->folder, entry->d_name, path);
        int result = kind == PROFILE || kind == LEFTOVER ? tim_file_remove(path) : 0;
        if (kind == NOTES)
            tim_notes_take(path, NULL);
        error = error ? error : result;
    }
    closedir(listing);
    return error ? error : tim_folder_remove(run->folder);
}
