#include "profile/fold.h"

#include <errno.h>

#include "base/merge_rule.h"
#include "os/pages.h"
#include "profile/imbalance.h"
#include "profile/ranks.h"
#include "profile/totals.h"

#define THREAD_BITS 9
_Static_assert(TIM_OTHER_THREADS < 1 << THREAD_BITS, "a thread's number must fit");

struct target {
    uint64_t busy_until; /* the place in the walk at which its outermost source row ends */
    uint32_t sources;
    bool is_counted_anew; /* its threads come from the second pass */
};

/* One thread's or rank's part of a row. */
struct share {
    uint32_t row;
    double amounts[]; /* for each value, its numerator and denominator */
};

struct folding {
    struct tim_tree *folded;
    uint32_t levels;
    struct tim_map owners, names, places;
    TIM_ARRAY(struct target) targets;
    TIM_ARRAY(uint32_t) sizes; /* of the subtrees of the tree at hand */
    uint64_t place;
    struct tim_map share_places;
    tim_bytes shares;
};

typedef bool (*visitor)(struct folding *, const struct tim_tree *, uint32_t from, uint32_t to,
                        bool is_nested);

static uint32_t number_of(struct tim_map *map, uint64_t key)
{
    return tim_map_add(map, key, (uint32_t) map->count + 1);
}

static uint64_t owner_of(const struct tim_tree *folded, const struct tim_tree *tree, uint32_t row)
{
    struct tim_contributor first = tree->contributors.items[tree->rows.items[row].contributors];
    const struct tim_process *process = &tree->profile->processes.items[first.process];
    uint64_t index = (uint64_t) (process - folded->profile->processes.items);
    return folded->grouping == TIM_BY_RANK      ? (uint64_t) TIM_MAX(process->rank, 0)
           : folded->grouping == TIM_BY_PROCESS ? index
           : folded->grouping == TIM_BY_THREAD  ? index << THREAD_BITS | first.thread
                                                : 0;
}

static bool append_row(struct folding *folding, struct tim_row row)
{
    struct tim_tree *folded = folding->folded;
    size_t count = folded->rows.count + 1;
    if (!TIM_ARRAY_RESERVE(folded->rows, count) || !TIM_ARRAY_RESERVE(folding->targets, count) ||
        !TIM_ARRAY_RESERVE(folded->totals->rows, count * folded->totals->row_size))
        return false;
    folded->rows.items[folded->rows.count++] = row;
    return true;
}

static bool measure_subtrees(struct folding *folding, const struct tim_tree *tree)
{
    if (!TIM_ARRAY_RESERVE(folding->sizes, tree->rows.count) || !folding->sizes.items)
        return false;
    uint32_t *sizes = memset(folding->sizes.items, 0, tree->rows.count * sizeof *sizes);
    for (size_t row = tree->rows.count - 1; row > 0; row--)
        sizes[tree->rows.items[row].parent] += ++sizes[row];
    return true;
}

/* Visits each row of `tree` with each folded row that it is part of. Only the source adds rows. */
static bool walk(struct folding *folding, const struct tim_tree *tree, visitor visit)
{
    struct tim_tree *folded = folding->folded;
    const struct tim_row *rows = tree->rows.items;
    if (!measure_subtrees(folding, tree))
        return false;
    for (uint32_t from = 0; (from = tim_tree_next(tree, from)); folding->place++) {
        uint64_t owner = number_of(&folding->owners, owner_of(folded, tree, from));
        uint32_t to = 0;
        for (uint32_t level = 0, caller = from; level < folding->levels && caller;
             level++, caller = rows[caller].parent) {
            uint32_t name = number_of(&folding->names, owner << 32 | rows[caller].label->note);
            uint32_t parent = to, fresh = (uint32_t) folded->rows.count;
            uint64_t key = (uint64_t) parent << 32 | name;
            if (tree != folded->unfolded && !tim_map_get(&folding->places, key))
                break; /* a running process has added it since */
            struct tim_row row = { rows[caller].label, parent, .depth = level,
                                   .contributors = rows[from].contributors };
            if (!owner || !name || !(to = tim_map_add(&folding->places, key, fresh)) ||
                (to == fresh && !append_row(folding, row)))
                return false;
            struct target *target = &folding->targets.items[to];
            bool is_nested = folding->place < target->busy_until;
            if (!is_nested)
                target->busy_until = folding->place + folding->sizes.items[from];
            if (!visit(folding, tree, from, to, is_nested))
                return false;
        }
    }
    return true;
}

static bool includes_children(const struct timemory_component *component, uint32_t value)
{
    const struct timemory_value *described = &component->values[value];
    return described->merge == TIMEMORY_MERGE_SUM && !(component->flags & TIMEMORY_TRACKS_DATA) &&
           described->rule != TIMEMORY_RULE_AT_START && described->rule != TIMEMORY_RULE_AT_STOP;
}

static bool add_value(const struct tim_tree *folded, const struct tim_tree *source, uint32_t from,
                      uint32_t to, uint32_t value, bool is_repeat)
{
    const struct timemory_value *described = &source->component->values[value];
    const struct tim_row_total *added = tim_row_total(source->totals, from);
    uint32_t first = source->totals->first_column[value];
    double open_ns = described->rule == TIMEMORY_RULE_ELAPSED ? added->open_ns : 0;
    for (uint32_t i = first; i < first + TIM_MAX(tim_rule_cells(described->rule), 1); i++) {
        struct tim_column_total *column = &tim_row_total(folded->totals, to)->columns[i];
        column->children += added->columns[i].children;
        if (is_repeat) {
            column->children -= added->columns[i].sum + open_ns;
            continue;
        }
        tim_column_add_laps(column, &added->columns[i]);
        column->latest += added->columns[i].latest;
        column->slowest = added->columns[i].slowest;
    }
    if (tim_tree_imbalance(source, 0, 0) && !is_repeat)
        *tim_tree_imbalance(folded, to, value) = *tim_tree_imbalance(source, from, value);
    size_t count = 0;
    const struct tim_point *points =
        is_repeat ? NULL : tim_points_of(source->totals, from, value, &count);
    for (size_t i = 0; i < count; i++)
        if (!tim_points_add(folded->totals, (uint64_t) to * folded->totals->columns + first,
                            points[i].value, points[i].weight))
            return false;
    return true;
}

static bool add_row(struct folding *folding, const struct tim_tree *source, uint32_t from,
                    uint32_t to, bool is_nested)
{
    struct tim_tree *folded = folding->folded;
    const struct timemory_component *component = source->component;
    const struct tim_row *added = &source->rows.items[from];
    const struct tim_row_total *added_total = tim_row_total(source->totals, from);
    struct tim_row *row = &folded->rows.items[to];
    struct tim_row_total *total = tim_row_total(folded->totals, to);
    row->count += is_nested && component->flags & TIM_SUMS_UPWARDS ? 0 : added->count;
    row->open += added->open;
    row->is_region |= added->is_region;
    row->is_parent |= added->is_parent;
    row->is_unknown |= added->is_unknown;
    row->is_switched_off |= added->is_switched_off && !row->depth;
    /* What moved to another caller is still under the same label. */
    row->is_partial |= row->depth ? added->is_partial : added->is_switched_off;
    total->open_ns += is_nested ? 0 : added_total->open_ns;
    total->threads = TIM_MAX(total->threads, added_total->threads);
    total->holds_frees |= added_total->holds_frees;
    folding->targets.items[to].sources++;
    if (tim_tree_imbalance(source, 0, 0) &&
        !TIM_ARRAY_RESERVE(folded->imbalances, folded->rows.count * component->value_count))
        return false;
    for (uint32_t value = 0; value < component->value_count; value++)
        if (!add_value(folded, source, from, to, value,
                       is_nested && includes_children(component, value)))
            return false;
    return true;
}

static size_t share_size(const struct folding *folding)
{
    return sizeof(struct share) + 2 * sizeof(double) * folding->folded->component->value_count;
}

static bool add_share(struct folding *folding, const struct tim_tree *part, uint32_t from,
                      uint32_t to, bool is_nested)
{
    const struct tim_row *row = &part->rows.items[from];
    if (folding->targets.items[to].sources < 2 || (!row->count && !row->open))
        return true;
    uint32_t thread =
        part->grouping == TIM_BY_THREAD ? part->contributors.items[row->contributors].thread : 0;
    uint32_t number = number_of(&folding->share_places, (uint64_t) to << THREAD_BITS | thread);
    if (!number || !TIM_ARRAY_RESERVE(folding->shares, number * share_size(folding)))
        return false;
    struct share *share = (void *) (folding->shares.items + (number - 1) * share_size(folding));
    share->row = to;
    for (uint32_t value = 0; value < part->component->value_count; value++) {
        struct tim_figures figures;
        tim_tree_figures(part, from, value, &figures);
        if (is_nested && includes_children(part->component, value))
            continue;
        share->amounts[2 * value] += figures.numerator + figures.open_at_least;
        share->amounts[2 * value + 1] += figures.denominator;
    }
    return true;
}

static void set_slowest(const struct tim_tree *folded, uint32_t row, uint32_t value, double slowest)
{
    struct tim_column_total *column =
        &tim_row_total(folded->totals, row)->columns[folded->totals->first_column[value]];
    column->slowest = column->latest = slowest;
    if (folded->component->values[value].rule == TIMEMORY_RULE_RATIO) {
        column[1].latest = slowest;
        column[2].latest = 1;
    }
}

static void settle_share(struct folding *folding, const struct share *share, int32_t rank)
{
    const struct tim_tree *folded = folding->folded;
    struct tim_row_total *total = tim_row_total(folded->totals, share->row);
    struct target *target = &folding->targets.items[share->row];
    for (uint32_t value = 0; value < folded->component->value_count; value++) {
        const struct timemory_value *described = &folded->component->values[value];
        const double *amounts = &share->amounts[2 * value];
        double amount = described->rule != TIMEMORY_RULE_RATIO ? amounts[0]
                        : amounts[1] > 0                       ? amounts[0] / amounts[1]
                                                               : 0;
        if (rank >= 0 && described->merge == TIMEMORY_MERGE_SUM)
            tim_imbalance_join(tim_tree_imbalance(folded, share->row, value),
                               &(struct tim_imbalance){ 1, rank, amount, amount, amount });
        else if (rank < 0 && (!target->is_counted_anew ||
                              amount > total->columns[folded->totals->first_column[value]].slowest))
            set_slowest(folded, share->row, value, amount);
    }
    if (rank < 0) {
        total->threads = target->is_counted_anew ? total->threads + 1 : 1;
        target->is_counted_anew = true;
    }
}

/* The largest of several threads' or ranks' sums does not follow from the merged rows, so each is
 * merged again on its own. */
static bool add_parts(struct folding *folding, bool by_rank)
{
    const struct tim_profile *profile = folding->folded->profile;
    struct tim_profile part;
    for (size_t next = 0; next < profile->processes.count; next += part.processes.count) {
        int32_t rank = profile->processes.items[next].rank;
        part = tim_profile_part(profile, next, by_rank ? rank + 1LL : INT64_MIN);
        part.processes.count = TIM_MAX(part.processes.count, 1);
        if (by_rank && rank < 0)
            continue;
        struct tim_tree tree;
        if (tim_tree_merge(&tree, &part, folding->folded->component,
                           by_rank ? TIM_MERGE_ALL : TIM_BY_THREAD, false) < 0)
            return false;
        bool is_added = walk(folding, &tree, add_share);
        tim_tree_free(&tree);
        if (!is_added)
            return false;
        size_t size = share_size(folding), used = folding->share_places.count * size;
        for (size_t at = 0; at < used; at += size)
            settle_share(folding, (void *) (folding->shares.items + at), by_rank ? rank : -1);
        if (used)
            memset(folding->shares.items, 0, used);
        tim_map_clear(&folding->share_places);
        tim_profile_show_progress(profile, "folding", next + part.processes.count);
    }
    return true;
}

static bool settle_threads_and_ranks(struct folding *folding)
{
    const struct tim_tree *folded = folding->folded;
    const struct tim_profile *profile = folded->profile;
    bool is_summary = tim_profile_has_summary(profile), has_workers = false, has_several = false;
    for (size_t i = 0; i < profile->processes.count; i++)
        has_workers |= profile->processes.items[i].threads > 1;
    if (folded->grouping == TIM_BY_THREAD ||
        (!has_workers && !is_summary && profile->processes.count == 1))
        return true;
    for (uint32_t row = 1; row < folded->rows.count; row++) {
        if (folding->targets.items[row].sources < 2)
            continue;
        has_several = true;
        for (uint32_t value = 0; value < folded->component->value_count; value++) {
            set_slowest(folded, row, value, NAN);
            if (folded->imbalances.items)
                *tim_tree_imbalance(folded, row, value) = (struct tim_imbalance){ 0 };
        }
    }
    if (!has_several || is_summary)
        return true;
    /* With threads apart, a region would lack the events of the workers below it. */
    bool can_part_threads = !has_workers || !(folded->component->flags & TIM_SUMS_UPWARDS);
    return (!can_part_threads || add_parts(folding, false)) &&
           (!folded->imbalances.items || add_parts(folding, true));
}

int tim_tree_fold(struct tim_tree *folded, const struct tim_tree *source, uint32_t levels)
{
    *folded = (struct tim_tree){ source->profile, source->component, source->grouping,
                                 .unfolded = source };
    if (!(folded->totals = tim_pages_allocate(sizeof *folded->totals)))
        return -ENOMEM;
    folded->totals->columns = source->totals->columns;
    folded->totals->row_size = source->totals->row_size;
    memcpy(folded->totals->first_column, source->totals->first_column,
           sizeof source->totals->first_column);

    struct folding folding = { .folded = folded, .levels = levels };
    bool is_done = TIM_ARRAY_RESERVE(folded->contributors, source->contributors.count) &&
                   folded->contributors.items && append_row(&folding, (struct tim_row){ 0 }) &&
                   walk(&folding, source, add_row) && settle_threads_and_ranks(&folding) &&
                   tim_points_sort(folded->totals, folded->rows.count);
    tim_map_free(&folding.owners);
    tim_map_free(&folding.names);
    tim_map_free(&folding.places);
    tim_map_free(&folding.share_places);
    TIM_ARRAY_FREE(folding.targets);
    TIM_ARRAY_FREE(folding.sizes);
    TIM_ARRAY_FREE(folding.shares);
    if (!is_done) {
        tim_tree_free(folded);
        return -ENOMEM;
    }
    folded->contributors.count = source->contributors.count;
    memcpy(folded->contributors.items, source->contributors.items,
           source->contributors.count * sizeof *source->contributors.items);
    tim_tree_link_rows(folded);
    return 0;
}
