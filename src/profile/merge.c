/* The one merge: nodes of any thread and process become rows of one component's tree. */
#include <errno.h>

#include "base/map.h"
#include "base/merge_rule.h"
#include "os/pages.h"
#include "profile/addresses.h"
#include "profile/interval_history.h"
#include "profile/upwards.h"

#define MOST_COLUMNS (3 * TIMEMORY_MAX_VALUES)

/* What the merge knows about a node of the image at hand. */
struct placement {
    uint32_t row;   /* its own, or else that of the nearest ancestor with one */
    uint32_t owner; /* the node that `row` is for */
    uint32_t next_in_tree;
    uint32_t below; /* where its children's rows go: `row`, unless it is trimmed */
    bool needed;
    bool holds_laps; /* its own, or those of a folded node */
    bool is_trimmed;
};

/* Where a column's laps are in a node, and how to read them. */
struct column_source {
    uint32_t cell; /* 0 is the node's elapsed ticks; the component's own cells count from 1 */
    uint32_t type;
    bool has_percentiles;
};

struct merge {
    struct tim_tree *tree;
    struct tim_totals *totals;
    bool with_percentiles;
    bool sums_upwards;
    uint32_t first_reached;
    struct tim_map rows;   /* by parent row and name */
    struct tim_map names;  /* by group and label, when rows are grouped */
    struct tim_map groups; /* by process or rank, and thread */
    uint32_t earlier_trees;
    struct column_source sources[MOST_COLUMNS];

    uint32_t process;
    const struct tim_image *image;
    struct placement *placements;
    uint32_t *first_cells; /* by set; 0 if the set lacks the component */
    uint32_t *first_in_tree;
    uint32_t cleared_at;
    bool with_open_laps;
};

static uint32_t first_cell(const struct merge *merge, uint32_t id)
{
    const struct tim_node_head *head = merge->image->nodes[id].head;
    return head ? merge->first_cells[head->set] : 0;
}

static uint32_t cell_number(const struct merge *merge, uint32_t id, uint32_t column)
{
    uint32_t own = merge->sources[column].cell;
    return own ? first_cell(merge, id) + own - 1 : 0;
}

static const struct tim_node_cell *cell_of(const struct merge *merge, uint32_t id, uint32_t column)
{
    static const struct tim_node_cell cleared;

    if (merge->image->clearings[merge->image->nodes[id].tree] < merge->cleared_at)
        return &cleared;
    return tim_image_cells(merge->image, merge->image->nodes[id].head) +
           cell_number(merge, id, column);
}

static uint32_t thread_of(const struct merge *merge, uint32_t id)
{
    return TIM_MIN(merge->image->nodes[id].tree, TIM_OTHER_THREADS);
}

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

/* A node without laps gets a row only to hold descendants that have some. */
static void mark_needed(struct merge *merge)
{
    for (uint32_t id = merge->image->node_limit; id-- > 1;) {
        const struct tim_image_node *node = &merge->image->nodes[id];
        struct placement *placement = &merge->placements[id];
        if (first_cell(merge, id) && (node->running || tim_read_laps(cell_of(merge, id, 0)) > 0))
            placement->needed = merge->placements[node->folded ? node->parent : id].holds_laps =
                true;
        if (placement->needed)
            merge->placements[node->parent].needed = true;
    }
}

static uint32_t number_of(struct tim_map *map, uint32_t high, uint32_t low)
{
    return tim_map_add(map, (uint64_t) high << 32 | low, (uint32_t) map->count + 1);
}

/* A number for what tells siblings apart; 0 without memory. */
static uint32_t name_of(struct merge *merge, uint32_t id, const struct tim_label *label)
{
    enum tim_grouping grouping = merge->tree->grouping;
    if (grouping == TIM_MERGE_ALL)
        return (uint32_t) label->note;
    int32_t rank = TIM_MAX(merge->image->header.rank, 0);
    uint32_t group =
        number_of(&merge->groups, grouping == TIM_BY_RANK ? (uint32_t) rank : merge->process,
                  grouping == TIM_BY_THREAD ? thread_of(merge, id) : 0);
    return group ? number_of(&merge->names, group, (uint32_t) label->note) : 0;
}

static bool append_row(struct merge *merge, uint32_t parent, const struct tim_label *label)
{
    struct tim_tree *tree = merge->tree;
    if (!TIM_ARRAY_RESERVE(merge->totals->rows, (tree->rows.count + 1) * merge->totals->row_size))
        return false;
    struct tim_row *row = TIM_ARRAY_APPEND(tree->rows);
    if (row)
        *row = (struct tim_row){ .label = label,
                                 .parent = parent,
                                 .depth = parent ? tree->rows.items[parent].depth + 1 : 0 };
    return row != NULL;
}

/* 0 without memory. */
static uint32_t find_row(struct merge *merge, uint32_t parent, uint32_t id,
                         const struct tim_label *label)
{
    const struct tim_node_head *head = merge->image->nodes[id].head;
    uint32_t fresh = (uint32_t) merge->tree->rows.count;
    uint32_t row = fresh;
    if (!(merge->image->sets[head->set]->scope & TIMEMORY_SCOPE_TIMELINE) &&
        !(merge->tree->component->flags & TIMEMORY_ROW_PER_LAP)) {
        uint32_t name = name_of(merge, id, label);
        row = name ? tim_map_add(&merge->rows, (uint64_t) parent << 32 | name, fresh) : 0;
    }
    if (!row || (row == fresh && !append_row(merge, parent, label)))
        return 0;
    tim_row_total(merge->totals, row)->thread = thread_of(merge, id);
    return row;
}

/* An address has a row for its function, and one for each that is inlined there. Returns the
 * innermost, or 0 without memory. */
static uint32_t find_function_rows(struct merge *merge, uint32_t row, uint32_t id,
                                   const struct tim_address *address)
{
    bool continues = address->flags & TIM_ADDRESS_CONTINUES &&
                     tim_image_address(merge->image, merge->image->nodes[id].parent) &&
                     merge->tree->rows.items[row].label == address->frames[0].function;
    for (uint32_t i = continues; i < address->frame_count; i++)
        if (!(row = find_row(merge, row, id, address->frames[i].function)))
            break;
    return row;
}

static bool is_start_of_stack(const struct merge *merge, uint32_t parent)
{
    return merge->placements[parent].is_trimmed || !tim_image_address(merge->image, parent);
}

/* In order of id, so that parents come first and siblings are in order of first entry. */
static bool place_nodes(struct merge *merge)
{
    for (uint32_t id = 1; id < merge->image->node_limit; id++) {
        struct placement *placement = &merge->placements[id];
        if (!placement->needed)
            continue;
        const struct tim_image_node *node = &merge->image->nodes[id];
        const struct placement *parent = &merge->placements[node->parent];
        placement->row = placement->below = node->folded ? parent->row : parent->below;
        placement->owner = parent->owner;
        if (!merge->sums_upwards && (!first_cell(merge, id) || node->folded))
            continue;
        const struct tim_address *address =
            merge->sums_upwards && !node->folded ? tim_image_address(merge->image, id) : NULL;
        placement->is_trimmed = address && address->flags & TIM_ADDRESS_STARTS_UP &&
                                is_start_of_stack(merge, node->parent);
        if (placement->is_trimmed && !placement->holds_laps)
            continue;
        uint32_t above = merge->tree->component->flags & TIMEMORY_ALWAYS_FLAT ? 0 : placement->row;
        if (address)
            placement->row = find_function_rows(merge, above, id, address);
        else if (!node->folded)
            placement->row = find_row(merge, above, id, merge->image->labels[node->head->label]);
        if (!placement->is_trimmed)
            placement->below = placement->row;
        placement->owner = id;
        placement->next_in_tree = merge->first_in_tree[node->tree];
        merge->first_in_tree[node->tree] = id;
        if (!placement->row)
            return false;
    }
    return true;
}

static void begin_thread(const struct merge *merge, struct tim_row_total *total)
{
    const struct timemory_component *component = merge->tree->component;
    for (uint32_t value = 0; total->threads > 0 && value < component->value_count; value++) {
        struct tim_column_total *column = &total->columns[merge->totals->first_column[value]];
        double latest = tim_latest_total(column, component->values[value].rule);
        column->slowest = total->threads > 1 ? TIM_MAX(column->slowest, latest) : latest;
    }
    for (uint32_t i = 0; i < merge->totals->columns; i++)
        total->columns[i].latest = 0;
    total->threads++;
}

static uint32_t tree_number_of(const struct merge *merge, uint32_t id)
{
    return merge->earlier_trees + merge->image->nodes[id].tree + 1;
}

/* A node that only holds a path is listed until the row has one that measured. */
static bool note_contributor(struct merge *merge, uint32_t index, uint32_t id, bool measured)
{
    struct tim_tree *tree = merge->tree;
    struct tim_row *row = &tree->rows.items[index];
    struct tim_row_total *total = tim_row_total(merge->totals, index);
    uint32_t tree_number = tree_number_of(merge, id);
    if (measured ? total->latest_tree == tree_number : row->contributors != 0)
        return true;

    struct tim_contributor contributor = { merge->process, thread_of(merge, id), 0 };
    struct tim_contributor last = tree->contributors.items[total->last_contributor];
    if (!row->contributors || (total->threads > 0 && (last.process != contributor.process ||
                                                      last.thread != contributor.thread))) {
        if (!TIM_ARRAY_RESERVE(tree->contributors, tree->contributors.count + 1))
            return false;
        uint32_t added = (uint32_t) tree->contributors.count++;
        if (row->contributors)
            tree->contributors.items[total->last_contributor].next = added;
        else
            row->contributors = added;
        total->last_contributor = added;
    }
    tree->contributors.items[total->last_contributor] = contributor;
    if (measured) {
        total->latest_tree = tree_number;
        begin_thread(merge, total);
    }
    return true;
}

/* The node's thread has a share in its row and all above. */
static bool reach_upwards(struct merge *merge, uint32_t id)
{
    uint32_t earlier = merge->first_reached;
    uint32_t *link = &merge->first_reached;
    for (uint32_t row = merge->placements[id].row; row;
         row = tim_upwards_parent(merge->tree, row)) {
        struct tim_row_total *total = tim_row_total(merge->totals, row);
        if (total->latest_tree == tree_number_of(merge, id))
            break;
        if (!note_contributor(merge, row, id, true))
            return false;
        *link = row;
        link = &total->next_reached;
    }
    *link = earlier;
    return true;
}

/* Returns the sum of the laps. */
static double add_cell(struct tim_column_total *column, const struct tim_cell *cell, uint64_t count,
                       uint32_t type, double scale)
{
    double laps = (double) count;
    double sum = tim_number_to_real(type, (union timemory_number){ (int64_t) cell->sum.whole });
    double drift = sum - laps * cell->first;
    struct tim_column_total added = {
        .laps = count,
        .sum = sum * scale,
        .exact_sum = type != TIMEMORY_TYPE_REAL ? cell->sum.whole : 0,
        .min = cell->min * scale,
        .max = cell->max * scale,
        .deviations = TIM_MAX(cell->squares - drift * drift / laps, 0) * scale * scale,
    };
    tim_column_add_laps(column, &added);
    return added.sum;
}

static double scale_of(const struct merge *merge, uint32_t column)
{
    return merge->sources[column].cell == 0 ? merge->image->header.ns_per_tick : 1;
}

static bool add_node(struct merge *merge, uint32_t id)
{
    const struct tim_image *image = merge->image;
    const struct tim_timeline *timeline = &merge->tree->profile->timeline;
    const struct tim_image_running *running =
        &image->running[merge->with_open_laps ? image->nodes[id].running : 0];
    uint32_t index = merge->placements[id].row;
    if (!first_cell(merge, id))
        return note_contributor(merge, index, id, false);
    if (merge->sums_upwards &&
        tim_upwards_is_free(merge->tree, image->labels[image->nodes[id].head->label])) {
        if (image->nodes[id].folded) {
            merge->placements[id].owner = 0; /* nor do its percentiles count */
            return true;
        }
        tim_row_total(merge->totals, index)->holds_frees = true;
    }
    bool measured = running->laps > 0 || tim_read_laps(cell_of(merge, id, 0)) > 0;
    if (measured && merge->sums_upwards ? !reach_upwards(merge, id)
                                        : !note_contributor(merge, index, id, measured))
        return false;

    struct tim_row *row = &merge->tree->rows.items[index];
    struct tim_row_total *total = tim_row_total(merge->totals, index);
    uint32_t above = merge->placements[image->nodes[id].parent].owner;
    /* A forked child's work is no part of the laps that its parent process timed. */
    bool nested = !merge->sums_upwards && row->parent && above &&
                  image->nodes[above].tree == image->nodes[id].tree &&
                  tim_tag_type(image->nodes[above].head->tag) != TIM_RECORD_INHERITED_NODE;
    double open_ns = running->ticks * image->header.ns_per_tick;

    for (uint32_t i = 0; i < merge->totals->columns; i++) {
        const struct column_source *source = &merge->sources[i];
        struct tim_cell cell;
        uint64_t sequence = tim_read_cell_and_sequence(cell_of(merge, id, i), &cell);
        uint64_t laps = sequence / 2;
        double scale = scale_of(merge, i);
        double amount = source->cell == 0 ? open_ns : 0;
        struct tim_cell_history history;
        if (laps > 0 && timeline->count) {
            history = tim_history_of(&merge->tree->profile->processes.items[merge->process], id,
                                     cell_number(merge, id, i), &cell, sequence, merge->cleared_at);
            history.type = source->type;
            history.scale = scale;
            if (!tim_history_keep(merge->totals, &total->columns[i], &history))
                return false;
        }
        if (laps > 0 && timeline->count && timeline->is_narrowed) {
            struct tim_column_total added;
            row->is_unknown |= !tim_history_laps(&history, timeline, 0, timeline->count, &added);
            tim_column_add_laps(&total->columns[i], &added);
            amount += added.sum;
        } else if (laps > 0) {
            amount += add_cell(&total->columns[i], &cell, laps, source->type, scale);
        }
        total->columns[i].latest += amount;
        if (nested)
            tim_row_total(merge->totals, row->parent)->columns[i].children += amount;

        uint64_t column = (uint64_t) index * merge->totals->columns + i;
        if (merge->with_percentiles && source->has_percentiles &&
            ((laps > 0 && !tim_points_add(merge->totals, column, cell.first * scale, 1)) ||
             (laps > 1 && !tim_points_add(merge->totals, column, cell.last * scale, 1))))
            return false;
    }
    row->count = total->columns[0].laps;
    row->open += running->laps;
    total->open_ns += open_ns;
    return true;
}

static bool add_spread(struct merge *merge, const struct tim_image_spread *spread)
{
    uint32_t id = spread->record->node;
    if (id == 0 || id >= merge->image->node_limit || merge->placements[id].owner != id ||
        !first_cell(merge, id) || tim_read_laps(cell_of(merge, id, 0)) == 0)
        return true;
    for (uint32_t i = 0; i < merge->totals->columns; i++) {
        uint64_t column = (uint64_t) merge->placements[id].row * merge->totals->columns + i;
        if (cell_number(merge, id, i) == spread->record->cell &&
            merge->sources[i].has_percentiles &&
            !tim_points_add_spread(merge->totals, column, spread,
                                   merge->sources[i].type != TIMEMORY_TYPE_REAL,
                                   scale_of(merge, i)))
            return false;
    }
    return true;
}

/* A tree at a time, so that each row sees one thread's nodes together. */
static bool add_nodes(struct merge *merge)
{
    const struct tim_image *image = merge->image;
    for (uint32_t tree = 0; tree < image->tree_limit; tree++) {
        for (uint32_t id = merge->first_in_tree[tree]; id; id = merge->placements[id].next_in_tree)
            if (!add_node(merge, id))
                return false;
        tim_upwards_end_thread(merge->tree, merge->first_reached);
        merge->first_reached = 0;
    }
    for (size_t i = 0; merge->with_percentiles && i < image->spread_count; i++)
        if (!add_spread(merge, &image->spreads[i]))
            return false;
    return true;
}

static bool add_process(struct merge *merge)
{
    const struct tim_image *image = merge->image;
    struct tim_arena arena = { 0 };
    merge->first_cells = tim_arena_allocate(&arena, image->set_limit * sizeof(uint32_t));
    merge->first_in_tree = tim_arena_allocate(&arena, image->tree_limit * sizeof(uint32_t));
    merge->placements = tim_arena_allocate(&arena, image->node_limit * sizeof *merge->placements);
    bool added = merge->first_cells && merge->first_in_tree && merge->placements;
    if (added) {
        find_component_in_sets(merge);
        mark_needed(merge);
        added = place_nodes(merge) && add_nodes(merge);
    }
    tim_arena_free(&arena);
    merge->earlier_trees += image->tree_limit;
    return added;
}

static void lay_out_columns(struct merge *merge)
{
    const struct timemory_component *component = merge->tree->component;
    struct tim_totals *totals = merge->totals;
    uint32_t cell = 1;
    for (uint32_t value = 0; value < component->value_count; value++) {
        uint32_t rule = component->values[value].rule;
        totals->first_column[value] = (uint16_t) totals->columns;
        if (rule == TIMEMORY_RULE_ELAPSED)
            merge->sources[totals->columns++] =
                (struct column_source){ 0, TIMEMORY_TYPE_INTEGER, true };
        for (uint32_t i = 0; i < tim_rule_cells(rule); i++)
            merge->sources[totals->columns++] = (struct column_source){
                cell++, i == 0 ? tim_type_of(&component->values[value]) : TIMEMORY_TYPE_INTEGER,
                i == 0
            };
    }
    totals->row_size =
        sizeof(struct tim_row_total) + totals->columns * sizeof(struct tim_column_total);
}

static void link_rows(struct tim_tree *tree)
{
    struct tim_row *rows = tree->rows.items;
    for (uint32_t row = (uint32_t) tree->rows.count - 1; row > 0; row--) {
        rows[row].next_sibling = rows[rows[row].parent].first_child;
        rows[rows[row].parent].first_child = row;
    }
}

int tim_tree_merge(struct tim_tree *tree, const struct tim_profile *profile,
                   const struct timemory_component *component, enum tim_grouping grouping,
                   bool with_percentiles)
{
    *tree = (struct tim_tree){ .profile = profile, .component = component, .grouping = grouping };
    tree->totals = tim_pages_allocate(sizeof *tree->totals);
    if (!tree->totals)
        return -ENOMEM;
    struct merge merge = { .tree = tree,
                           .totals = tree->totals,
                           .with_percentiles = with_percentiles && !profile->timeline.is_narrowed,
                           .sums_upwards = component->flags & TIM_SUMS_UPWARDS };
    lay_out_columns(&merge);

    tree->contributors.count = 1; /* entry 0 is "none" */
    bool merged = append_row(&merge, 0, NULL) && TIM_ARRAY_RESERVE(tree->contributors, 1);
    for (; merged && merge.process < profile->processes.count; merge.process++) {
        merge.image = profile->processes.items[merge.process].image;
        merge.with_open_laps =
            tim_timeline_has_end_of(&profile->timeline, &profile->processes.items[merge.process]);
        merged = add_process(&merge);
    }
    tim_map_free(&merge.rows);
    tim_map_free(&merge.names);
    tim_map_free(&merge.groups);
    if (merged && merge.sums_upwards) {
        tim_upwards_finish(tree);
        merged = tim_upwards_copy_points(tree);
    }
    if (!merged) {
        tim_tree_free(tree);
        return -ENOMEM;
    }
    link_rows(tree);
    tim_points_sort(tree->totals);
    return 0;
}

void tim_tree_free(struct tim_tree *tree)
{
    if (tree->totals) {
        TIM_ARRAY_FREE(tree->totals->rows);
        TIM_ARRAY_FREE(tree->totals->points);
        TIM_ARRAY_FREE(tree->totals->histories);
        tim_pages_free(tree->totals, sizeof *tree->totals);
        tree->totals = NULL;
    }
    TIM_ARRAY_FREE(tree->rows);
    TIM_ARRAY_FREE(tree->contributors);
}
