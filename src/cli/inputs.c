#include "cli/inputs.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/log.h"
#include "base/map.h"
#include "base/spelling.h"
#include "cli/imports.h"
#include "cli/mapped.h"
#include "cli/processes.h"
#include "cli/progress.h"
#include "os/file.h"
#include "os/libc.h"
#include "profile/outcome.h"
#include "profile/ranks.h"
#include "report/document.h"
#include "report/formats/format.h"

#define DEFAULT_FOLDERS "timemory-*output"
#define EXTENSION ".tim"
/* Sorts last, and so never counts as the start of a run that has a readable file. */
#define UNKNOWN_START INT64_MAX

struct file {
    const char *path;
    dev_t device;
    ino_t inode;
    int64_t started_ns;
    bool wanted;
    bool first_of_run;
    bool named; /* itself, not by its folder */
    bool is_3_3;
};

/* A range of the files. */
struct run {
    size_t first;
    size_t end;
    int64_t started_ns;
};

struct search {
    struct tim_inputs *inputs;
    bool all_runs;
    TIM_ARRAY(struct file) files;
    struct tim_arena paths;
    struct tim_source_file **read_end;
    struct tim_map stems; /* of the 3.3 files that have been read */
};

static void fail(struct search *search, const char *path, const char *cause)
{
    tim_warn("%s: %s", path, cause);
    search->inputs->failures++;
}

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static void add_file(struct search *search, const char *path, bool is_named)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        int error = errno;
        if (is_named || lstat(path, &status) == 0 || errno != ENOENT)
            fail(search, path, tim_error_text(-error));
        return;
    }
    /* Opening a pipe would wait for a writer. */
    if (!S_ISREG(status.st_mode)) {
        fail(search, path, "not a regular file");
        return;
    }
    struct file file = { .path = tim_arena_copy(&search->paths, path, strlen(path)),
                         .device = status.st_dev,
                         .inode = status.st_ino,
                         .wanted = true,
                         .named = is_named };
    if (!file.path || !TIM_ARRAY_RESERVE(search->files, search->files.count + 1)) {
        fail(search, path, tim_error_text(-ENOMEM));
        return;
    }
    /* The cause of a failure is told if the file is read in full. */
    if (tim_profile_peek_start(path, &file.started_ns) < 0) {
        file.started_ns = UNKNOWN_START;
        file.is_3_3 = tim_has_3_3_ending(path) || tim_document_is_at(path);
    }
    search->files.items[search->files.count++] = file;
}

static bool join(char path[PATH_MAX], const char *folder, const char *name)
{
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    return snprintf(path, PATH_MAX, "%s%s%s", folder, slash, name) < PATH_MAX;
}

/* Gives the path of the folder's next entry that is not hidden, or closes it and returns false. */
static bool next_entry(struct search *search, DIR *listing, const char *folder, char path[PATH_MAX])
{
    struct dirent *entry = NULL;
    if (listing) {
        do {
            errno = 0;
            entry = readdir(listing);
        } while (entry && entry->d_name[0] == '.');
    }
    if (entry && join(path, folder, entry->d_name))
        return true;
    int error = entry ? ENAMETOOLONG : errno;
    if (error)
        fail(search, folder, tim_error_text(-error));
    if (listing)
        closedir(listing);
    return false;
}

bool tim_is_profile_name(const char *name)
{
    const char *extension = strrchr(name, '.');
    return extension && strcmp(extension, EXTENSION) == 0;
}

static struct run add_run(struct search *search, const char *folder)
{
    struct run run = { .first = search->files.count, .started_ns = UNKNOWN_START };
    char path[PATH_MAX];
    for (DIR *listing = opendir(folder); next_entry(search, listing, folder, path);)
        if (tim_is_profile_name(path))
            add_file(search, path, false);
    run.end = search->files.count;
    for (size_t i = run.first; i < run.end; i++)
        run.started_ns = TIM_MIN(run.started_ns, search->files.items[i].started_ns);
    return run;
}

static void add_3_3_files(struct search *search, const char *folder)
{
    char path[PATH_MAX];
    for (DIR *listing = opendir(folder); next_entry(search, listing, folder, path);)
        if (tim_is_3_3_file_name(strrchr(path, '/') + 1))
            add_file(search, path, false);
}

static void pass_over(struct search *search, struct run run)
{
    for (size_t i = run.first; i < run.end; i++) {
        search->files.items[i].wanted = false;
        search->files.items[i].first_of_run = i == run.first;
    }
}

static void add_runs(struct search *search, const char *folder)
{
    struct run newest = { .started_ns = INT64_MIN };
    char path[PATH_MAX];
    for (DIR *listing = opendir(folder); next_entry(search, listing, folder, path);) {
        if (!is_folder(path))
            continue;
        struct run run = add_run(search, path);
        /* A run without one readable file may be the newest, so it stays in and gets its message.
         */
        if (search->all_runs || run.started_ns == UNKNOWN_START)
            continue;
        bool newer = run.started_ns > newest.started_ns;
        pass_over(search, newer ? newest : run);
        if (newer)
            newest = run;
    }
}

bool tim_find_default_folders(glob_t *found)
{
    return glob(DEFAULT_FOLDERS, GLOB_ONLYDIR, NULL, found) == 0;
}

/* A default folder is not always named as its program is: `_` becomes `-`, or there is no name. */
static void suggest_folder(const char *path)
{
    glob_t found = { 0 };
    struct tim_suggestion suggestion = { .typed = tim_word_of(path) };
    if (fnmatch(DEFAULT_FOLDERS, path, FNM_PATHNAME) == 0 && !tim_file_exists(path))
        tim_find_default_folders(&found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        tim_suggestion_offer(&suggestion, tim_word_of(found.gl_pathv[i]));
    if (suggestion.nearest.text)
        tim_inform("the output folder with the nearest name is '%s'", suggestion.nearest.text);
    globfree(&found);
}

static void add_path(struct search *search, const char *path)
{
    if (!is_folder(path)) {
        add_file(search, path, true);
        suggest_folder(path);
        return;
    }
    size_t before = search->files.count + search->inputs->failures;
    char runs[PATH_MAX];
    if (join(runs, path, "runs") && is_folder(runs)) {
        add_runs(search, runs);
    } else {
        add_run(search, path);
        if (search->files.count + search->inputs->failures == before)
            add_runs(search, path);
        if (search->files.count + search->inputs->failures == before)
            add_3_3_files(search, path);
    }
    if (search->files.count + search->inputs->failures == before)
        fail(search, path, "no runs here; an output folder holds runs/<run>/*" EXTENSION);
}

static bool is_same_file(const struct file *a, const struct file *b)
{
    return a->device == b->device && a->inode == b->inode;
}

/* Mentions of one file end up together, with a wanted one first. */
static int compare_files(const void *first, const void *second)
{
    const struct file *a = first, *b = second;
    if (a->started_ns != b->started_ns)
        return TIM_ORDER(a->started_ns, b->started_ns);
    if (a->is_3_3 != b->is_3_3)
        return TIM_ORDER(a->is_3_3, b->is_3_3);
    if (a->is_3_3 && tim_3_3_preference(a->path) != tim_3_3_preference(b->path))
        return TIM_ORDER(tim_3_3_preference(a->path), tim_3_3_preference(b->path));
    if (a->device != b->device)
        return TIM_ORDER(a->device, b->device);
    if (a->inode != b->inode)
        return TIM_ORDER(a->inode, b->inode);
    return TIM_ORDER(b->wanted, a->wanted);
}

/* Copies of one profile have one start, and so are neighbours. */
static bool is_listed_near(const struct search *search, size_t index, const char *path)
{
    const struct file *files = search->files.items;
    int64_t started_ns = files[index].started_ns;
    while (index > 0 && files[index - 1].started_ns == started_ns)
        index--;
    for (; index < search->files.count && files[index].started_ns == started_ns; index++)
        if (files[index].wanted && tim_paths_meet(files[index].path, path))
            return true;
    return false;
}

static bool find_original(char original[PATH_MAX], const char *path)
{
    struct tim_profile both = { 0 };
    bool found = tim_profile_may_be_checkpoint(path) && tim_profile_add_file(&both, path) == 0 &&
                 both.processes.items->checkpoint_ns;
    if (found)
        tim_find_fate(both.processes.items);
    found = found && tim_find_original(original, path, both.processes.items) &&
            tim_profile_add_file(&both, original) == 0 && !both.processes.items[1].partial;
    tim_profile_free(&both);
    return found;
}

static void note_as_read(struct search *search, const char *path)
{
    struct tim_arena *arena = &search->inputs->profile.arena;
    struct tim_source_file *file = tim_arena_allocate(arena, sizeof *file);
    const char *copy = tim_arena_copy(arena, path, strlen(path));
    if (!file || !copy) {
        fail(search, path, tim_error_text(-ENOMEM));
        return;
    }
    *file = (struct tim_source_file){ .path = copy };
    *search->read_end = file;
    search->read_end = &file->next;
}

/* A checkpoint gives way to its original, which has the later laps. */
static void read_file(struct search *search, size_t index)
{
    const struct file *file = &search->files.items[index];
    struct tim_profile *profile = &search->inputs->profile;
    char original[PATH_MAX];
    bool has_original = !file->named && find_original(original, file->path);
    if (has_original && is_listed_near(search, index, original))
        return;
    has_original = has_original && tim_profile_add_file(profile, original) == 0;
    if (!has_original && tim_profile_add_file(profile, file->path) < 0) {
        /* A rank removes its file once the merged one has its laps. */
        if (file->named || tim_file_exists(file->path))
            fail(search, file->path, profile->problem);
        return;
    }
    note_as_read(search, has_original ? original : file->path);
    struct tim_process *process = &profile->processes.items[profile->processes.count - 1];
    if (!process->finished)
        tim_find_fate(process);
}

static void read_3_3_file(struct search *search, const struct file *file)
{
    uint64_t stem = tim_3_3_stem(file->path);
    if (tim_map_get(&search->stems, stem))
        return;
    if (!tim_profile_add_3_3_file(&search->inputs->profile, file->path)) {
        fail(search, file->path, search->inputs->profile.problem);
        return;
    }
    tim_map_add(&search->stems, stem, 1);
    note_as_read(search, file->path);
}

static void read_files(struct search *search)
{
    struct tim_inputs *inputs = search->inputs;
    struct file *files = search->files.items;
    if (files)
        qsort(files, search->files.count, sizeof *files, compare_files);
    for (size_t i = 0; files && i < search->files.count; i++) {
        tim_show_progress("reading", i + 1, search->files.count);
        if (i > 0 && is_same_file(&files[i], &files[i - 1]))
            continue;
        if (!files[i].wanted)
            inputs->older_runs += files[i].first_of_run;
        else if (files[i].is_3_3)
            read_3_3_file(search, &files[i]);
        else
            read_file(search, i);
    }
}

void tim_inputs_read(struct tim_inputs *inputs, char *const *paths, size_t count, bool all_runs)
{
    *inputs = (struct tim_inputs){ 0 };
    struct search search = { .inputs = inputs, .all_runs = all_runs, .read_end = &inputs->files };
    for (size_t i = 0; i < count; i++)
        add_path(&search, paths[i]);
    read_files(&search);
    tim_map_free(&search.stems);
    inputs->profile.progress = tim_show_progress;
    if (tim_profile_settle_ranks(&inputs->profile) < 0 ||
        tim_profile_gather_outcomes(&inputs->profile) < 0)
        fail(&search, paths[0], tim_error_text(-ENOMEM));
    TIM_ARRAY_FREE(search.files);
    tim_arena_free(&search.paths);
}

bool tim_inputs_find_file(char file[PATH_MAX], const char *path)
{
    struct tim_inputs inputs = { 0 };
    struct search search = { .inputs = &inputs };
    add_path(&search, path);
    const struct file *best = NULL;
    for (size_t i = 0; i < search.files.count; i++)
        if (search.files.items[i].wanted &&
            (!best || search.files.items[i].started_ns < best->started_ns))
            best = &search.files.items[i];
    bool found = best && snprintf(file, PATH_MAX, "%s", best->path) < PATH_MAX;
    TIM_ARRAY_FREE(search.files);
    tim_arena_free(&search.paths);
    return found;
}
