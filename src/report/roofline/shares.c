#include "report/roofline/shares.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>

#include "base/merge_rule.h"
#include "report/formats/metric.h"
#include "report/formats/path_rows.h"
#include "settings/units.h"

const struct timemory_component *tim_shares_find_value(const struct tim_profile *profile,
                                                       const char *component, const char *value,
                                                       uint32_t *index)
{
    for (size_t i = 0; i < profile->components.count; i++) {
        const struct timemory_component *found = profile->components.items[i];
        if (strcmp(found->name, component) != 0)
            continue;
        for (*index = 0; *index < found->value_count; ++*index)
            if (!value || strcmp(tim_value_name(&found->values[*index]), value) == 0)
                return found;
    }
    return NULL;
}

/* 0 if there is none; if `creates`, only without memory. */
static uint32_t find_row(struct tim_shares *shares, uint32_t parent, const struct tim_label *name,
                         bool creates)
{
    struct tim_roofline *roofline = shares->roofline;
    if (!creates)
        return tim_path_row_find(&roofline->labels, &shares->rows, parent, name->text,
                                 name->length);
    return tim_path_row_add(&roofline->paths, &roofline->labels, &shares->rows, parent, name->text,
                            name->length);
}

/* Both runs' first processes share a place. That is harmless, since bytes are only added up. */
static struct tim_share *find_share(struct tim_shares *shares, uint32_t row,
                                    const struct tim_profile *profile, uint32_t process)
{
    uint32_t fresh = (uint32_t) shares->all.count + 1;
    uint32_t place = TIM_ARRAY_RESERVE(shares->all, fresh)
                         ? tim_map_add(&shares->places, (uint64_t) row << 32 | process, fresh)
                         : 0;
    if (place == fresh)
        shares->all.items[shares->all.count++] =
            (struct tim_share){ row, .process = &profile->processes.items[process] };
    return place ? &shares->all.items[place - 1] : NULL;
}

/* Counters from a JSON file are plain numbers, in the unit that it showed them in. */
static double raw_amounts_per_unit(const struct timemory_value *value)
{
    const struct tim_choice *lists[] = { tim_time_units, tim_memory_units };
    for (size_t i = 0; value->quantity == TIMEMORY_QUANTITY_PLAIN && i < TIM_COUNT_OF(lists); i++)
        for (const struct tim_choice *unit = lists[i]; unit->name; unit++)
            if (strcasecmp(unit->name, value->unit) == 0)
                return unit->size / value->unit_size;
    return 1;
}

static void add_figures(struct tim_share *share, const struct tim_tree *tree, uint32_t from,
                        uint32_t value, enum tim_share_part part)
{
    const struct tim_row *row = &tree->rows.items[from];
    const struct tim_contributor *first = &tree->contributors.items[row->contributors];
    struct tim_figures figures;
    tim_tree_figures(tree, from, value, &figures);
    double scale = raw_amounts_per_unit(&tree->component->values[value]);
    figures.total *= scale;
    figures.slowest *= scale;
    switch (part) {
    case TIM_SHARE_TIME:
        share->summed_ns = figures.total + figures.open_at_least;
        share->slowest_ns = figures.slowest >= 0 ? figures.slowest : share->summed_ns;
        share->timed_threads = figures.threads;
        /* Kernels share one device, whichever threads launched them. */
        if (tree->component->flags & TIM_SUMS_UPWARDS) {
            share->slowest_ns = share->summed_ns;
            share->timed_threads = 1;
        }
        share->is_on_main_thread = figures.threads == 1 && first->thread == 0;
        /* A counter leaves out an open lap's work together with its time. */
        share->is_open = row->open && tree->component->values[value].rule == TIMEMORY_RULE_ELAPSED;
        break;
    case TIM_SHARE_CPU:
        share->cpu_ns = figures.total;
        break;
    case TIM_SHARE_OPERATIONS:
        share->operations += figures.total;
        share->working_threads = TIM_MAX(share->working_threads, figures.threads);
        share->has_operations |= row->count > 0;
        break;
    case TIM_SHARE_BYTES:
        share->bytes += figures.total;
        share->has_bytes |= row->count > 0;
        break;
    }
}

/* A region without a time gives way to its children, as it does in the tree of times. */
static bool add_rows(struct tim_shares *shares, const struct tim_tree *tree, uint32_t value,
                     enum tim_share_part part, uint32_t *places)
{
    struct tim_roofline *roofline = shares->roofline;
    for (uint32_t from = tim_tree_next(tree, 0); from; from = tim_tree_next(tree, from)) {
        const struct tim_row *row = &tree->rows.items[from];
        uint32_t process = tree->contributors.items[row->contributors].process;
        int32_t rank = TIM_MAX(tree->profile->processes.items[process].rank, 0);
        if (roofline->rank >= 0 && rank != roofline->rank)
            continue;
        uint32_t found = find_row(shares, places[row->parent], row->label, part == TIM_SHARE_TIME);
        places[from] = found ? found : places[row->parent];
        if (!found && part != TIM_SHARE_TIME) {
            bool is_amount = !row->first_child;
            if (roofline->is_declared && part == TIM_SHARE_OPERATIONS && is_amount)
                roofline->has_untimed_work |= !places[from];
            roofline->has_unmatched_regions |= !roofline->is_declared;
            continue;
        }
        struct tim_share *share = found ? find_share(shares, found, tree->profile, process) : NULL;
        if (!share)
            return false;
        add_figures(share, tree, from, value, part);
    }
    return true;
}

static int merge(struct tim_shares *shares, const struct tim_profile *profile,
                 const struct timemory_component *component)
{
    if (shares->merged)
        tim_tree_free(&shares->tree);
    shares->joined = *profile;
    shares->joined.joins_laps = true;
    int result = tim_tree_merge(&shares->tree, &shares->joined, component, TIM_BY_PROCESS, false);
    shares->merged = result < 0 ? NULL : component;
    return result;
}

int tim_shares_add(struct tim_shares *shares, const struct tim_profile *profile,
                   const char *component, const char *value, enum tim_share_part part)
{
    uint32_t index;
    const struct timemory_component *found =
        tim_shares_find_value(profile, component, value, &index);
    if (!found)
        return 0;
    int result = found == shares->merged ? 0 : merge(shares, profile, found);
    if (result < 0)
        return result;
    uint32_t *places = calloc(shares->tree.rows.count, sizeof *places);
    bool is_added = places && add_rows(shares, &shares->tree, index, part, places);
    free(places);
    return is_added ? 0 : -ENOMEM;
}

void tim_shares_free(struct tim_shares *shares)
{
    if (shares->merged)
        tim_tree_free(&shares->tree);
    TIM_ARRAY_FREE(shares->all);
    tim_map_free(&shares->rows);
    tim_map_free(&shares->places);
}
