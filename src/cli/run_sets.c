#include "cli/run_sets.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/log.h"
#include "base/map.h"
#include "cli/imports.h"
#include "cli/names.h"
#include "cli/progress.h"
#include "os/file.h"
#include "profile/ranks.h"
#include "report/formats/format.h"

#define MOST_LEVELS 3 /* a folder of output folders, their runs, and a run */

struct search {
    struct tim_run_set *set;
    size_t path;
    struct tim_map seen;
    struct tim_arena texts;
    TIM_ARRAY(struct found {
        char *path;
        size_t named;
    })
    found;
};

static void note(struct search *search, const char *path)
{
    struct stat status;
    uint32_t number = (uint32_t) search->found.count + 1;
    if (stat(path, &status) == 0 &&
        tim_map_add(&search->seen, tim_hash_pair(status.st_dev, status.st_ino), number) != number)
        return;
    char *copy = tim_arena_copy(&search->texts, path, strlen(path));
    struct found *found = copy ? TIM_ARRAY_APPEND(search->found) : NULL;
    if (found) {
        *found = (struct found){ copy, search->path };
    } else {
        tim_warn("%s: %s", path, tim_error_text(-ENOMEM));
        search->set->failures++;
    }
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

/* Returns whether it holds any run. */
static bool search_folder(struct search *search, const char *folder, int levels)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, is_visible, versionsort);
    bool has_runs = false, has_profiles = false, has_3_3_files = false, has_any = false;
    for (int i = 0; i < count; i++) {
        has_runs |= strcmp(entries[i]->d_name, "runs") == 0;
        has_profiles |= tim_is_profile_name(entries[i]->d_name);
        has_3_3_files |= tim_is_3_3_file_name(entries[i]->d_name);
    }
    bool is_run = !has_runs && has_profiles;
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX];
        if (!is_run && levels > 0 && (!has_runs || strcmp(entries[i]->d_name, "runs") == 0) &&
            snprintf(path, sizeof path, "%s/%s", folder, entries[i]->d_name) < PATH_MAX)
            has_any |= search_folder(search, path, levels - 1);
        free(entries[i]);
    }
    if (count >= 0)
        free(entries);
    /* Beside folders of runs, a JSON file is more likely a stray, such as our own output. */
    is_run |= has_3_3_files && !has_runs && !has_any;
    if (is_run)
        note(search, folder);
    return is_run || has_any;
}

static int compare_runs(const void *first, const void *second)
{
    const struct tim_set_run *a = first, *b = second;
    int64_t a_ns = a->inputs.profile.processes.items->started_ns;
    int64_t b_ns = b->inputs.profile.processes.items->started_ns;
    return a->path != b->path ? (a->path < b->path ? -1 : 1) : (a_ns > b_ns) - (a_ns < b_ns);
}

static void read_run(struct tim_run_set *set, const struct found *found)
{
    struct tim_set_run run = { .path = found->named };
    tim_inputs_read(&run.inputs, &found->path, 1, false);
    set->failures += run.inputs.failures;
    run.inputs.profile.progress = NULL;
    struct tim_set_run *kept =
        run.inputs.profile.processes.count ? TIM_ARRAY_APPEND(set->runs) : NULL;
    if (kept) {
        tim_names_add(&run.inputs.profile, false);
        *kept = run;
    } else {
        tim_profile_free(&run.inputs.profile);
    }
}

void tim_run_set_read(struct tim_run_set *set, char *const *paths, size_t count)
{
    struct search search = { .set = set };
    /* What holds no run is read all the same, as a file or for its message. */
    for (; search.path < count; search.path++)
        if (!search_folder(&search, paths[search.path], MOST_LEVELS))
            note(&search, paths[search.path]);
    for (size_t i = 0; i < search.found.count; i++) {
        read_run(set, &search.found.items[i]);
        tim_show_progress("reading runs", i + 1, search.found.count);
    }
    if (set->runs.count)
        qsort(set->runs.items, set->runs.count, sizeof *set->runs.items, compare_runs);
    tim_map_free(&search.seen);
    tim_arena_free(&search.texts);
    TIM_ARRAY_FREE(search.found);
}

void tim_run_set_free(struct tim_run_set *set)
{
    for (size_t i = 0; i < set->runs.count; i++)
        tim_profile_free(&set->runs.items[i].inputs.profile);
    TIM_ARRAY_FREE(set->runs);
}

bool tim_run_is_whole(const struct tim_inputs *run)
{
    for (size_t i = 0; i < run->profile.outcomes.count; i++)
        if (run->profile.outcomes.items[i]->ending == TIM_ENDING_SIGNAL)
            return false;
    return tim_report_is_complete(
        &(struct tim_report){ &run->profile, .unread_inputs = run->failures });
}

/* A script's helpers come and go, so only the processes with regions count, if there are any. */
uint64_t tim_run_kind(const struct tim_profile *run)
{
    struct tim_map seen = { 0 };
    uint64_t sums[2] = { 0 };
    for (size_t i = 0; i < run->processes.count; i++) {
        const struct tim_process *process = &run->processes.items[i];
        char name[NAME_MAX + 1];
        if (process->is_imported)
            continue;
        tim_process_program(process, name);
        bool has_regions = process->is_summary || tim_process_laps(process) > 0;
        uint64_t program = tim_hash_pair(tim_hash_text(name, strlen(name)), process->build);
        if (tim_map_add(&seen, program + has_regions, (uint32_t) i + 1) == i + 1)
            sums[has_regions] += program;
    }
    tim_map_free(&seen);
    return tim_hash_pair(sums[true] ? sums[true] : sums[false], tim_profile_rank_count(run));
}
