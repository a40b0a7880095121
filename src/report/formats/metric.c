#include "report/formats/metric.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <timemory/enum.h>

#include "base/merge_rule.h"
#include "profile/hotspots.h"

enum tim_metric_kind tim_metric_kind(const struct timemory_component *component, uint32_t index)
{
    const struct timemory_value *value = &component->values[index];
    if (tim_component_is_sampled(component))
        return TIM_METRIC_SAMPLED;
    if (value->quantity == TIMEMORY_QUANTITY_INSTANT)
        return TIM_METRIC_INSTANT;
    if (value->rule == TIMEMORY_RULE_RATIO)
        return TIM_METRIC_RATIO;
    if (value->merge != TIMEMORY_MERGE_SUM)
        return TIM_METRIC_LEVEL;
    if (value->rule == TIMEMORY_RULE_AT_START || value->rule == TIMEMORY_RULE_AT_STOP ||
        component->flags & TIMEMORY_TRACKS_DATA)
        return component->flags & TIMEMORY_HIDE_SUM ? TIM_METRIC_LEVEL : TIM_METRIC_TALLY;
    /* A parent may free what its child left, and (process) holds all. */
    return component->enumerator == TIMEMORY_MEMORY_ALLOCATIONS_idx ? TIM_METRIC_TALLY
                                                                    : TIM_METRIC_AMOUNT;
}

const char *tim_metric_name(const struct timemory_component *component, uint32_t value,
                            char name[TIM_METRIC_NAME_SIZE])
{
    const char *own = tim_value_name(&component->values[value]);
    bool is_apart = tim_lists_values(component) && strcmp(own, component->name) != 0;
    snprintf(name, TIM_METRIC_NAME_SIZE, "%.79s%s%.79s", component->name, is_apart ? "." : "",
             is_apart ? own : "");
    for (char *at = name; *at; at++)
        *at = (char) (*at >= ' ' && *at < '\x7f' ? *at : '?');
    return name;
}

double tim_metric_size(const struct tim_tree *tree, uint32_t row, uint32_t value)
{
    struct tim_figures figures;
    tim_tree_figures(tree, row, value, &figures);
    enum tim_metric_kind kind = tim_metric_kind(tree->component, value);
    if (kind == TIM_METRIC_LEVEL && tree->component->values[value].merge == TIMEMORY_MERGE_SUM)
        return figures.max;
    return kind == TIM_METRIC_AMOUNT && !isnan(figures.slowest)
               ? figures.slowest
               : figures.total + figures.open_at_least;
}

const char *tim_metric_size_scope(const struct timemory_component *component, uint32_t value)
{
    return tim_metric_kind(component, value) == TIM_METRIC_AMOUNT ? "of the slowest thread"
                                                                  : "over all threads";
}

bool tim_profile_measures(const struct tim_profile *profile, const char *component)
{
    for (size_t i = 0; i < profile->components.count; i++)
        if (strcmp(profile->components.items[i]->name, component) == 0)
            return true;
    return false;
}

double tim_profile_elapsed_ns(const struct tim_profile *profile)
{
    const struct tim_timeline *timeline = &profile->timeline;
    if (timeline->is_narrowed)
        return (double) (timeline->edges[timeline->count] - timeline->edges[0]);
    int64_t longest = 0;
    for (size_t i = 0; i < profile->processes.count; i++)
        longest = TIM_MAX(longest, profile->processes.items[i].elapsed_ns);
    return (double) longest;
}

double tim_metric_whole(const struct tim_tree *tree, uint32_t value)
{
    tree = tree->unfolded ? tree->unfolded : tree;
    if (tree->component->values[value].rule == TIMEMORY_RULE_ELAPSED)
        return tim_profile_elapsed_ns(tree->profile);
    enum tim_metric_kind kind = tim_metric_kind(tree->component, value);
    double whole = 0;
    for (uint32_t row = 1; row < tree->rows.count; row++) {
        struct tim_figures figures;
        if (kind == TIM_METRIC_SAMPLED) {
            tim_tree_figures(tree, row, value, &figures);
            whole += figures.self;
        } else if (kind != TIM_METRIC_AMOUNT) {
            double size = fabs(tim_metric_size(tree, row, value));
            whole = TIM_MAX(size, whole);
        } else if (tree->rows.items[row].depth == 0 && !tim_tree_row_holds_frees(tree, row)) {
            double size = tim_metric_size(tree, row, value);
            whole += TIM_MAX(size, 0);
        }
    }
    return whole;
}

bool tim_row_is_whole_heap(const struct tim_tree *tree, uint32_t index)
{
    const struct tim_row *row = &tree->rows.items[index];
    return tree->component->enumerator == TIMEMORY_MEMORY_ALLOCATIONS_idx && !row->parent &&
           strcmp(row->label->text, "(process)") == 0;
}

double *tim_metric_selves(const struct tim_tree *tree, uint32_t value)
{
    double *selves = calloc(tree->rows.count, sizeof *selves);
    for (uint32_t row = (uint32_t) tree->rows.count - 1; selves && row > 0; row--) {
        struct tim_figures figures;
        tim_tree_figures(tree, row, value, &figures);
        if (figures.self > 0 && !tim_tree_row_holds_frees(tree, row) &&
            !tim_row_is_whole_heap(tree, row))
            selves[row] += figures.self;
        if (tree->rows.items[row].is_hidden)
            selves[tree->rows.items[row].parent] += selves[row];
    }
    return selves;
}
