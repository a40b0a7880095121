#include "report/formats/entries.h"

#include "base/merge_rule.h"
#include "report/formats/owners.h"

struct walk {
    struct tim_emitter *out;
    void (*write)(struct tim_emitter *out, const struct tim_entry *entry);
    bool has_entries;
};

static int write_tree(const struct tim_tree *tree, void *context)
{
    struct walk *walk = context;
    const struct timemory_component *component = tree->component;
    struct tim_display displays[TIMEMORY_MAX_VALUES];
    for (uint32_t value = 0; value < component->value_count; value++)
        tim_default_display_of(&component->values[value], &displays[value]);

    bool has_ranks = tim_rows_have_ranks(tree->profile, tree->grouping);
    struct tim_path path = { 0 };
    for (uint32_t row = 0; (row = tim_path_next(&path, tree, row, walk->out));) {
        for (uint32_t value = 0; value < component->value_count; value++) {
            if (!tim_tree_shows(tree, value))
                continue;
            const char *name =
                tim_lists_values(component) ? tim_value_name(&component->values[value]) : NULL;
            walk->write(walk->out,
                        &(struct tim_entry){ tree, &path, row, value, name, &displays[value],
                                             has_ranks, !walk->has_entries });
            walk->has_entries = true;
        }
    }
    return walk->out->error;
}

int tim_write_entries(const struct tim_report *report, struct tim_emitter *out,
                      void (*write)(struct tim_emitter *out, const struct tim_entry *entry))
{
    return tim_report_each_tree(report, write_tree, &(struct walk){ out, write, false });
}
