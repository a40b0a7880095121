#include "report/earlier.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>

#include "base/log.h"
#include "base/map.h"
#include "base/spelling.h"
#include "os/file.h"
#include "report/import.h"
#include "settings/settings.h"

#define DEEPEST_FLAT_FILE 32 /* the thread's stack may be small */

static bool find_file(char path[PATH_MAX], const char *folder, const char *prefix,
                      const char *label)
{
    const char *own_folder = tim_setting_text(TIM_SETTING_INPUT_PATH);
    const char *own_prefix = tim_setting_text(TIM_SETTING_INPUT_PREFIX);
    const char *extensions = tim_setting_text(TIM_SETTING_INPUT_EXTENSIONS);
    bool needs_dash = *own_prefix && isalnum((unsigned char) own_prefix[strlen(own_prefix) - 1]);
    for (struct tim_word extension; tim_word_next(&extensions, &extension);)
        if (snprintf(path, PATH_MAX, "%s/%s%s%s%s%.*s", *own_folder ? own_folder : folder,
                     *own_prefix ? own_prefix : prefix, needs_dash ? "-" : "", label,
                     *extension.text == '.' ? "" : ".", extension.length,
                     extension.text) < PATH_MAX &&
            tim_file_exists(path))
            return true;
    return false;
}

static const struct timemory_component *describe(const char *name, const void *own)
{
    return strcmp(name, ((const struct timemory_component *) own)->name) == 0 ? own : NULL;
}

static bool match_rows(struct tim_earlier *earlier, struct tim_tree *tree)
{
    struct tim_map places = { 0 };
    bool has_memory = true;
    for (uint32_t i = 1; has_memory && i < earlier->tree.rows.count; i++) {
        const struct tim_row *row = &earlier->tree.rows.items[i];
        has_memory = tim_map_add(&places, (uint64_t) row->parent << 32 | row->label->note, i);
    }
    for (uint32_t i = 1; i < tree->rows.count; i++) {
        struct tim_row *row = &tree->rows.items[i];
        const struct tim_label *label =
            tim_labels_find(&earlier->profile.labels, row->label->text, row->label->length);
        if (label && !tree->rows.items[row->parent].is_hidden)
            earlier->rows[i] =
                tim_map_get(&places, (uint64_t) earlier->rows[row->parent] << 32 | label->note);
        row->is_hidden = !earlier->rows[i];
    }
    tim_map_free(&places);
    tim_tree_drop_hidden_rows(tree);
    return has_memory;
}

bool tim_earlier_open(struct tim_earlier *earlier, struct tim_view *view, const char *folder,
                      const char *prefix)
{
    const struct timemory_component *own = view->tree.component;
    *earlier = (struct tim_earlier){ 0 };
    char *path = tim_arena_allocate(view->arena, PATH_MAX);
    if (!path || !find_file(path, folder, prefix, own->label))
        return false;
    struct tim_profile *profile = &earlier->profile;
    const struct timemory_component *theirs = NULL;
    if (tim_import_file(profile, path, &(struct tim_import){ describe, own, DEEPEST_FLAT_FILE }))
        strcpy(profile->problem, "it is of another component");
    for (size_t i = 0; i < profile->components.count; i++)
        theirs = profile->components.items[i]->enumerator == own->enumerator
                     ? profile->components.items[i]
                     : theirs;
    struct timemory_component *titled = tim_arena_allocate(view->arena, sizeof *titled);
    char *title = tim_arena_allocate(view->arena, strlen(own->description) + PATH_MAX + 8);
    earlier->rows = tim_arena_allocate(view->arena, view->tree.rows.count * sizeof *earlier->rows);
    if (!theirs || !titled || !title || !earlier->rows ||
        tim_tree_merge(&earlier->tree, profile, theirs, TIM_MERGE_ALL, false) < 0 ||
        !match_rows(earlier, &view->tree)) {
        tim_warn("no diff against %s: %s", path,
                 theirs ? tim_error_text(-ENOMEM) : profile->problem);
        return false;
    }
    sprintf(title, "%s vs. %s", own->description, path);
    *titled = *own;
    titled->description = title;
    view->tree.component = titled;
    view->earlier = &earlier->tree;
    view->earlier_rows = earlier->rows;
    return true;
}

void tim_earlier_close(struct tim_earlier *earlier)
{
    tim_tree_free(&earlier->tree);
    tim_profile_free(&earlier->profile);
}
