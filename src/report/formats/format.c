#include "report/formats/format.h"

#include <errno.h>
#include <stdlib.h>

#include "profile/fold.h"
#include "profile/imbalance.h"
#include "report/formats/owners.h"
#include "timemory/enum.h"

#define LEVELS_OF_CALLERS 2

static int compare_components(const void *first, const void *second, void *list)
{
    const struct timemory_component *a = *(const struct timemory_component *const *) first;
    const struct timemory_component *b = *(const struct timemory_component *const *) second;
    size_t a_place, b_place;
    tim_shape_values(list, a, &a_place);
    tim_shape_values(list, b, &b_place);
    if (a_place != b_place)
        return a_place < b_place ? -1 : 1;
    if (a->enumerator == b->enumerator)
        return strcmp(a->name, b->name);
    if (a->enumerator == TIMEMORY_WALL_CLOCK || b->enumerator == TIMEMORY_WALL_CLOCK)
        return a->enumerator == TIMEMORY_WALL_CLOCK ? -1 : 1;
    return a->enumerator < b->enumerator ? -1 : 1;
}

const struct timemory_component **tim_report_components(const struct tim_report *report)
{
    const struct tim_profile *profile = report->profile;
    const struct timemory_component **chosen =
        calloc(profile->components.count + 1, sizeof *chosen);
    if (!chosen)
        return NULL;
    size_t count = 0;
    for (size_t i = 0; i < profile->components.count; i++)
        if (tim_shape_values(report->shape.components, profile->components.items[i], NULL))
            chosen[count++] = profile->components.items[i];
    qsort_r(chosen, count, sizeof *chosen, compare_components, (void *) report->shape.components);
    return chosen;
}

static int visit_shaped(const struct tim_report *report, struct tim_tree *merged,
                        int (*visit)(const struct tim_tree *tree, void *context), void *context)
{
    const struct tim_shape *shape = &report->shape;
    struct tim_tree folded = { 0 };
    struct tim_tree *tree = shape->outline ? &folded : merged;
    uint32_t levels = shape->outline == TIM_OUTLINE_FLAT ? 1
                      : shape->levels                    ? shape->levels
                                                         : LEVELS_OF_CALLERS;
    int result = shape->outline ? tim_tree_fold(&folded, merged, levels) : 0;
    tree->hidden_values = ~tim_shape_values(shape->components, merged->component, NULL);
    result = result < 0 ? result : tim_gather_owners(tree);
    result = result < 0 ? result : tim_shape_apply(shape, tree);
    result = result < 0 ? result : visit(tree, context);
    tim_tree_free(&folded);
    return result;
}

int tim_report_merge(const struct tim_report *report, const struct timemory_component *component,
                     enum tim_grouping grouping, struct tim_tree *tree)
{
    struct tim_tree *spare = report->spare;
    if (spare && spare->component == component && spare->grouping == grouping) {
        *tree = *spare;
        *spare = (struct tim_tree){ 0 };
        return 0;
    }
    int result = tim_tree_merge(tree, report->profile, component, grouping, true);
    if (result == 0 && report->compares_ranks && (result = tim_imbalance_find(tree)) < 0)
        tim_tree_free(tree);
    return result;
}

int tim_report_each_tree(const struct tim_report *report,
                         int (*visit)(const struct tim_tree *tree, void *context), void *context)
{
    const struct timemory_component **components = tim_report_components(report);
    int result = components ? 0 : -ENOMEM;
    for (size_t i = 0; result == 0 && components[i]; i++) {
        struct tim_tree tree;
        result = tim_report_merge(report, components[i], report->grouping, &tree);
        if (result < 0)
            break;
        if (tim_tree_next(&tree, 0))
            result = visit_shaped(report, &tree, visit, context);
        tim_tree_free(&tree);
    }
    free(components);
    return result;
}

bool tim_report_is_complete(const struct tim_report *report)
{
    for (size_t i = 0; i < report->profile->processes.count; i++) {
        const struct tim_process *process = &report->profile->processes.items[i];
        if (!process->finished || process->partial)
            return false;
    }
    return report->unread_inputs == 0;
}
