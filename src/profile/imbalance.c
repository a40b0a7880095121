/* Each rank is merged on its own, so its figures are those that a report on it alone would give. */
#include "profile/imbalance.h"

#include <errno.h>

#include "base/map.h"
#include "profile/ranks.h"
#include "profile/summary.h"
#include "profile/totals.h"

#define NO_ROW UINT32_MAX

struct search {
    struct tim_tree *tree;
    struct tim_tree own;        /* of the rank at hand */
    struct tim_map rows;        /* by parent and label */
    TIM_ARRAY(bool) has_twin;   /* for each row */
    TIM_ARRAY(uint32_t) places; /* for each row of the rank at hand */
};

static uint64_t key_of(uint32_t parent, const struct tim_label *label)
{
    return (uint64_t) parent << 32 | (uint32_t) label->note;
}

static bool index_rows(struct search *search)
{
    const struct tim_tree *tree = search->tree;
    bool has_memory = TIM_ARRAY_RESERVE(search->has_twin, tree->rows.count);
    for (uint32_t i = 1; has_memory && i < tree->rows.count; i++) {
        uint32_t first = tim_map_add(
            &search->rows, key_of(tree->rows.items[i].parent, tree->rows.items[i].label), i);
        search->has_twin.items[first] |= first != i;
        has_memory = first != 0;
    }
    return has_memory;
}

static uint32_t place(struct search *search, size_t own, uint32_t parent,
                      const struct tim_label *label)
{
    uint32_t row = tim_map_get(&search->rows, key_of(search->places.items[parent], label));
    return search->places.items[own] = row && !search->has_twin.items[row] ? row : NO_ROW;
}

void tim_imbalance_join(struct tim_imbalance *total, const struct tim_imbalance *added)
{
    if (!added->ranks || isnan(added->sum))
        return;
    if (!total->ranks || added->max > total->max) {
        total->max = added->max;
        total->slowest_rank = added->slowest_rank;
    }
    total->min = total->ranks ? TIM_MIN(total->min, added->min) : added->min;
    total->sum += added->sum;
    total->ranks += added->ranks;
}

static bool add_summary(struct search *search, const struct tim_image *image)
{
    const struct tim_tree *tree = search->tree;
    if (!TIM_ARRAY_RESERVE(search->places, image->summary_row_count + 1))
        return false;
    for (size_t i = 0; i < image->summary_row_count; i++) {
        const struct tim_summary_row *from = &image->summary_rows[i];
        uint32_t row = from->component == tree->component
                           ? place(search, i + 1, from->record->parent, from->label)
                           : NO_ROW;
        for (uint32_t value = 0; row != NO_ROW && value < tree->component->value_count; value++)
            tim_imbalance_join(tim_tree_imbalance(tree, row, value),
                               &from->record->columns[tree->totals->first_column[value]].imbalance);
    }
    return true;
}

static bool add_rank(struct search *search, const struct tim_profile *part)
{
    const struct tim_process *first = part->processes.items;
    struct tim_tree *own = &search->own;
    if ((own->totals
             ? tim_tree_merge_anew(own, part)
             : tim_tree_merge(own, part, search->tree->component, TIM_MERGE_ALL, false)) < 0)
        return false;
    bool has_memory = TIM_ARRAY_RESERVE(search->places, own->rows.count);
    for (uint32_t i = 1; has_memory && i < own->rows.count; i++) {
        uint32_t row = place(search, i, own->rows.items[i].parent, own->rows.items[i].label);
        for (uint32_t value = 0; row != NO_ROW && value < own->component->value_count; value++) {
            struct tim_figures figures;
            tim_tree_figures(own, i, value, &figures);
            double total = figures.total + figures.open_at_least;
            tim_imbalance_join(
                tim_tree_imbalance(search->tree, row, value),
                &(struct tim_imbalance){ figures.threads > 0, first->rank, total, total, total });
        }
    }
    return has_memory;
}

int tim_imbalance_find(struct tim_tree *tree)
{
    const struct tim_profile *profile = tree->profile;
    struct search search = { .tree = tree };
    bool has_memory =
        TIM_ARRAY_RESERVE(tree->imbalances, tree->rows.count * tree->component->value_count) &&
        index_rows(&search);
    struct tim_profile part;
    for (size_t next = 0; has_memory && next < profile->processes.count;
         next += part.processes.count) {
        const struct tim_process *first = &profile->processes.items[next];
        part = tim_profile_part(profile, next, first->is_summary ? 0 : first->rank + 1LL);
        part.processes.count = TIM_MAX(part.processes.count, 1);
        if (first->is_summary)
            has_memory = add_summary(&search, first->image);
        else if (first->rank >= 0 && first->stands_for)
            has_memory = add_rank(&search, &part);
        tim_profile_show_progress(profile, "comparing ranks", next + part.processes.count);
    }
    tim_tree_free(&search.own);
    tim_map_free(&search.rows);
    TIM_ARRAY_FREE(search.has_twin);
    TIM_ARRAY_FREE(search.places);
    return has_memory ? 0 : -ENOMEM;
}
