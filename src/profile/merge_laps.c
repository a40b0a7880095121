/* The merge's second step: the laps of each node are added to its row. */
#include "base/merge_rule.h"
#include "profile/interval_history.h"
#include "profile/merge.h"
#include "profile/upwards.h"

void tim_merge_begin_thread(const struct merge *merge, struct tim_row_total *total)
{
    const struct timemory_component *component = merge->tree->component;
    for (uint32_t value = 0; total->threads > 0 && value < component->value_count; value++) {
        struct tim_column_total *column = &total->columns[merge->totals->first_column[value]];
        column->slowest = tim_slowest_total(total, column, component->values[value].rule);
    }
    for (uint32_t i = 0; i < merge->totals->columns; i++)
        total->columns[i].latest = 0;
    total->threads++;
}

static uint32_t tree_number_of(const struct merge *merge, uint32_t id)
{
    return merge->earlier_trees + merge->image->nodes[id].tree + 1;
}

bool tim_merge_list_contributor(struct merge *merge, uint32_t index, uint32_t thread)
{
    struct tim_tree *tree = merge->tree;
    struct tim_row *row = &tree->rows.items[index];
    struct tim_row_total *total = tim_row_total(merge->totals, index);
    struct tim_contributor contributor = { merge->process, thread, 0 };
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
    return true;
}

/* A node that only holds a path is listed until the row has one that measured. */
static bool note_contributor(struct merge *merge, uint32_t index, uint32_t id, bool measured)
{
    struct tim_row_total *total = tim_row_total(merge->totals, index);
    uint32_t tree_number = tree_number_of(merge, id);
    if (measured ? total->latest_tree == tree_number
                 : merge->tree->rows.items[index].contributors != 0)
        return true;
    if (!tim_merge_list_contributor(merge, index, thread_of(merge, id)))
        return false;
    if (measured) {
        total->latest_tree = tree_number;
        tim_merge_begin_thread(merge, total);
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
        .deviations = TIM_MAX(0, cell->squares - drift * drift / laps) * scale * scale,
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
                  !(image->sets[image->nodes[id].head->set]->scope & TIM_SCOPE_ALONGSIDE) &&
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
bool tim_merge_add_nodes(struct merge *merge)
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
