/* The one merge: nodes of any thread and process become rows of one component's tree. */
#include "profile/merge.h"

#include <errno.h>

#include "base/merge_rule.h"
#include "os/pages.h"
#include "profile/interval_history.h"
#include "profile/switched_off.h"
#include "profile/upwards.h"

#define FEW_PROCESSES 256
#define MOST_PROCESSES_WITH_EQUAL_POINTS 4

static void find_component_in_sets(struct merge *merge)
{
    for (uint32_t id = 0; id < merge->image->set_limit; id++) {
        const struct tim_image_set *set = merge->image->sets[id];
        for (uint32_t i = 0; set && i < set->count; i++)
            if (set->members[i].component == merge->tree->component) {
                merge->first_cells[id] = set->members[i].first_cell;
                merge->cleared_at = set->members[i].cleared_at;
            }
    }
}

static bool add_process(struct merge *merge)
{
    const struct tim_image *image = merge->image;
    tim_bytes *scratch = &merge->totals->scratch;
    size_t size = image->node_limit * sizeof *merge->placements +
                  ((size_t) image->set_limit + image->tree_limit + 1) * sizeof(uint32_t);
    if (!TIM_ARRAY_RESERVE(*scratch, size))
        return false;
    merge->placements = memset(scratch->items, 0, size);
    merge->first_cells = (uint32_t *) (merge->placements + image->node_limit);
    merge->first_in_tree = merge->first_cells + image->set_limit;
    find_component_in_sets(merge);
    bool added = tim_merge_place_nodes(merge) && tim_merge_add_nodes(merge) &&
                 (!image->summary_row_count || tim_merge_add_summary(merge));
    merge->earlier_trees += image->tree_limit;
    return added;
}

static void lay_out_columns(struct merge *merge)
{
    const struct timemory_component *component = merge->tree->component;
    struct tim_totals *totals = merge->totals;
    uint32_t cell = 1;
    uint32_t part_type = tim_weighs_laps(component) ? TIMEMORY_TYPE_REAL : TIMEMORY_TYPE_INTEGER;
    totals->columns = 0;
    for (uint32_t value = 0; value < component->value_count; value++) {
        uint32_t rule = component->values[value].rule;
        totals->first_column[value] = (uint16_t) totals->columns;
        if (rule == TIMEMORY_RULE_ELAPSED)
            merge->sources[totals->columns++] =
                (struct column_source){ 0, TIMEMORY_TYPE_INTEGER, true };
        for (uint32_t i = 0; i < tim_rule_cells(rule); i++)
            merge->sources[totals->columns++] = (struct column_source){
                cell++, i == 0 ? tim_type_of(&component->values[value]) : part_type, i == 0
            };
    }
    totals->row_size =
        sizeof(struct tim_row_total) + totals->columns * sizeof(struct tim_column_total);
}

void tim_tree_link_rows(struct tim_tree *tree)
{
    struct tim_row *rows = tree->rows.items;
    for (uint32_t row = (uint32_t) tree->rows.count - 1; row > 0; row--) {
        rows[row].next_sibling = rows[rows[row].parent].first_child;
        rows[rows[row].parent].first_child = row;
        rows[rows[row].parent].is_parent |= !tree->unfolded;
    }
}

void tim_tree_drop_hidden_rows(struct tim_tree *tree)
{
    struct tim_row *rows = tree->rows.items;
    tree->hidden_rows = 0;
    for (uint32_t row = (uint32_t) tree->rows.count; row-- > 0;) {
        rows[rows[row].parent].is_hidden &= rows[row].is_hidden;
        tree->hidden_rows += rows[row].is_hidden;
        for (uint32_t *link = &rows[row].first_child; *link;) {
            if (rows[*link].is_hidden)
                *link = rows[*link].next_sibling;
            else
                link = &rows[*link].next_sibling;
        }
    }
}

static void free_scratch(struct tim_totals *totals)
{
    tim_map_free(&totals->row_places);
    TIM_ARRAY_FREE(totals->scratch);
}

/* Fills a tree that has its totals and no rows. */
static int add_processes(struct tim_tree *tree, bool with_percentiles, bool finishes)
{
    const struct tim_profile *profile = tree->profile;
    const struct timemory_component *component = tree->component;
    tree->totals->has_many_processes = profile->processes.count > FEW_PROCESSES;
    struct merge merge = { .tree = tree,
                           .totals = tree->totals,
                           .with_percentiles = with_percentiles && !profile->timeline.is_narrowed,
                           .sums_upwards = component->flags & TIM_SUMS_UPWARDS };
    tree->totals->keeps_equal_points = finishes && !merge.sums_upwards &&
                                       profile->processes.count <= MOST_PROCESSES_WITH_EQUAL_POINTS;
    lay_out_columns(&merge);

    tree->contributors.count = 1; /* entry 0 is "none" */
    bool merged = tim_merge_append_row(&merge, 0, NULL) && TIM_ARRAY_RESERVE(tree->contributors, 1);
    for (; merged && merge.process < profile->processes.count; merge.process++) {
        merge.image = profile->processes.items[merge.process].image;
        merge.with_open_laps =
            tim_timeline_has_end_of(&profile->timeline, &profile->processes.items[merge.process]);
        merged = add_process(&merge);
        tim_profile_show_progress(profile, "merging", merge.process + 1);
    }
    tim_map_free(&merge.names);
    tim_map_free(&merge.groups);
    if (merged && merge.sums_upwards && finishes) {
        tim_upwards_finish(tree);
        merged = tim_upwards_copy_points(tree);
    }
    if (!merged || !tim_switched_off_mark_rows(tree) ||
        !tim_points_sort(tree->totals, tree->rows.count)) {
        tim_tree_free(tree);
        return -ENOMEM;
    }
    tim_tree_link_rows(tree);
    return 0;
}

static int merge_processes(struct tim_tree *tree, const struct tim_profile *profile,
                           const struct timemory_component *component, enum tim_grouping grouping,
                           bool with_percentiles, bool finishes)
{
    *tree = (struct tim_tree){ .profile = profile, .component = component, .grouping = grouping };
    tree->totals = tim_pages_allocate(sizeof *tree->totals);
    int result = tree->totals ? add_processes(tree, with_percentiles, finishes) : -ENOMEM;
    if (result == 0)
        free_scratch(tree->totals);
    return result;
}

int tim_tree_merge_anew(struct tim_tree *tree, const struct tim_profile *profile)
{
    struct tim_totals *totals = tree->totals;
    memset(totals->rows.items, 0, tree->rows.count * totals->row_size);
    tim_map_clear(&totals->row_places);
    tree->rows.count = totals->histories.count = 0;
    tree->profile = profile;
    return add_processes(tree, false, true);
}

int tim_tree_merge(struct tim_tree *tree, const struct tim_profile *profile,
                   const struct timemory_component *component, enum tim_grouping grouping,
                   bool with_percentiles)
{
    return merge_processes(tree, profile, component, grouping, with_percentiles, true);
}

int tim_tree_gather(struct tim_tree *tree, const struct tim_profile *profile,
                    const struct timemory_component *component)
{
    return merge_processes(tree, profile, component, TIM_MERGE_ALL, true, false);
}

void tim_tree_free(struct tim_tree *tree)
{
    if (tree->totals) {
        free_scratch(tree->totals);
        TIM_ARRAY_FREE(tree->totals->rows);
        TIM_ARRAY_FREE(tree->totals->points);
        TIM_ARRAY_FREE(tree->totals->point_starts);
        tim_map_free(&tree->totals->point_places);
        TIM_ARRAY_FREE(tree->totals->histories);
        tim_pages_free(tree->totals, sizeof *tree->totals);
        tree->totals = NULL;
    }
    TIM_ARRAY_FREE(tree->rows);
    TIM_ARRAY_FREE(tree->contributors);
    TIM_ARRAY_FREE(tree->imbalances);
}
