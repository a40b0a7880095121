#include "report/earlier.h"

#include <errno.h>
#include <stdio.h>

#include "base/hash.h"
#include "base/log.h"
#include "base/map.h"
#include "base/spelling.h"
#include "os/file.h"
#include "report/exchange.h"
#include "settings/paths.h"
#include "settings/settings.h"

#define DEEPEST_FLAT_FILE 32 /* the thread's stack may be small */
#define MEMORY_PER_BYTE 10   /* of a file, while it is parsed */
#define LARGEST_MEGABYTES 1000

/* Each is looked for once and kept, since a report in the middle of the run replaces the file. */
static struct baseline {
    struct baseline *next;
    uint64_t place;
    const struct timemory_component *component; /* NULL if there is nothing to compare with */
    struct tim_profile profile;
} * baselines;

struct paths {
    char file[PATH_MAX];
    char part[PATH_MAX];
};

/* Without an extension. */
static bool name_file(struct paths *paths, const char *output_folder, const char *label)
{
    const char *folder = tim_setting_text(TIM_SETTING_INPUT_PATH);
    const char *prefix = tim_setting_text(TIM_SETTING_INPUT_PREFIX);
    if (tim_expand_path(paths->part, folder) < 0)
        return false;
    if (*folder && !tim_file_exists(paths->part))
        tim_warn("no diff: TIMEMORY_INPUT_PATH names %s, which does not exist", paths->part);
    int length = snprintf(paths->file, PATH_MAX, "%s/", *folder ? paths->part : output_folder);
    return length < PATH_MAX &&
           tim_expand_prefix(paths->part,
                             *prefix ? prefix : tim_setting_text(TIM_SETTING_OUTPUT_PREFIX),
                             !*folder && tim_setting_flag(TIM_SETTING_TIME_OUTPUT)) == 0 &&
           snprintf(paths->file + length, (size_t) (PATH_MAX - length), "%s%s", paths->part,
                    label) < PATH_MAX - length;
}

static bool add_extension(char path[PATH_MAX])
{
    const char *extensions = tim_setting_text(TIM_SETTING_INPUT_EXTENSIONS);
    size_t length = strlen(path);
    for (struct tim_word extension; tim_word_next(&extensions, &extension);)
        if ((size_t) snprintf(path + length, PATH_MAX - length, "%s%.*s",
                              *extension.text == '.' ? "" : ".", extension.length,
                              extension.text) < PATH_MAX - length &&
            tim_file_exists(path))
            return true;
    return false;
}

static const struct timemory_component *describe(const char *name, const void *own)
{
    return strcmp(name, ((const struct timemory_component *) own)->name) == 0 ? own : NULL;
}

static void read_baseline(struct baseline *baseline, const char *path,
                          const struct timemory_component *own)
{
    const struct tim_exchange *exchange = tim_exchange("diff");
    if (!exchange)
        return;
    struct tim_profile *profile = &baseline->profile;
    int megabytes = (int) tim_setting_integer(TIM_SETTING_MEMORY_LIMIT) / MEMORY_PER_BYTE;
    struct tim_import import = {
        describe, own, { DEEPEST_FLAT_FILE, TIM_MIN(TIM_MAX(megabytes, 1), LARGEST_MEGABYTES) }
    };
    bool is_read = exchange->import_file(profile, path, &import);
    for (size_t i = 0; i < profile->components.count; i++)
        if (describe(profile->components.items[i]->name, own) &&
            profile->components.items[i]->value_count == own->value_count)
            baseline->component = profile->components.items[i];
    if (!baseline->component)
        tim_warn("no diff against %s: %s", path,
                 is_read ? "it is of another component" : profile->problem);
}

static const struct baseline *find_baseline(const struct tim_view *view, const char *output_folder)
{
    static struct tim_arena kept;

    struct paths *paths = tim_arena_allocate(view->arena, sizeof *paths);
    if (!paths || !name_file(paths, output_folder, view->tree.component->label) ||
        tim_path_absolute(paths->part, paths->file) < 0)
        return NULL;
    uint64_t place = tim_hash_text(paths->part, strlen(paths->part));
    struct baseline *baseline = baselines;
    while (baseline && baseline->place != place)
        baseline = baseline->next;
    if (baseline || !(baseline = tim_arena_allocate(&kept, sizeof *baseline)))
        return baseline;
    baseline->next = baselines;
    baseline->place = place;
    baselines = baseline;
    if (add_extension(paths->file))
        read_baseline(baseline, paths->file, view->tree.component);
    return baseline;
}

static bool match_rows(struct tim_tree *tree, const struct tim_tree *earlier, uint32_t *matches)
{
    struct tim_map places = { 0 };
    bool has_memory = true;
    for (uint32_t i = 1; has_memory && i < earlier->rows.count; i++) {
        const struct tim_row *row = &earlier->rows.items[i];
        has_memory = tim_map_add(&places, (uint64_t) row->parent << 32 | row->label->note, i);
    }
    for (uint32_t i = 1; i < tree->rows.count; i++) {
        struct tim_row *row = &tree->rows.items[i];
        const struct tim_label *label =
            tim_labels_find(&earlier->profile->labels, row->label->text, row->label->length);
        if (label && !tree->rows.items[row->parent].is_hidden)
            matches[i] = tim_map_get(&places, (uint64_t) matches[row->parent] << 32 | label->note);
        row->is_hidden = !matches[i];
    }
    tim_map_free(&places);
    tim_tree_drop_hidden_rows(tree);
    return has_memory;
}

bool tim_earlier_subtract(struct tim_view *view, struct tim_tree *earlier,
                          const char *output_folder)
{
    const struct timemory_component *own = view->tree.component;
    const struct baseline *baseline = find_baseline(view, output_folder);
    if (!baseline || !baseline->component || baseline->component->value_count != own->value_count)
        return false;
    const char *path = baseline->profile.processes.items->command;
    struct timemory_component *titled = tim_arena_allocate(view->arena, sizeof *titled);
    char *title = tim_arena_allocate(view->arena, strlen(own->description) + PATH_MAX + 8);
    uint32_t *matches = tim_arena_allocate(view->arena, view->tree.rows.count * sizeof *matches);
    if (!titled || !title || !matches ||
        tim_tree_merge(earlier, &baseline->profile, baseline->component, TIM_MERGE_ALL, false) <
            0 ||
        !match_rows(&view->tree, earlier, matches)) {
        tim_warn("no diff against %s: %s", path, tim_error_text(-ENOMEM));
        return false;
    }
    sprintf(title, "%s vs. %s", own->description, path);
    *titled = *own;
    titled->description = title;
    view->tree.component = titled;
    view->earlier = earlier;
    view->earlier_rows = matches;
    return true;
}
