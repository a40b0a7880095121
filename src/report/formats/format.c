#include "report/formats/format.h"

#include <errno.h>
#include <stdlib.h>

#include "profile/imbalance.h"
#include "report/formats/owners.h"
#include "timemory/enum.h"

static int compare_components(const void *first, const void *second)
{
    const struct timemory_component *a = *(const struct timemory_component *const *) first;
    const struct timemory_component *b = *(const struct timemory_component *const *) second;
    if (a->enumerator == b->enumerator)
        return strcmp(a->name, b->name);
    if (a->enumerator == TIMEMORY_WALL_CLOCK || b->enumerator == TIMEMORY_WALL_CLOCK)
        return a->enumerator == TIMEMORY_WALL_CLOCK ? -1 : 1;
    return a->enumerator < b->enumerator ? -1 : 1;
}

int tim_report_each_tree(const struct tim_report *report,
                         int (*visit)(const struct tim_tree *tree, void *context), void *context)
{
    size_t count = report->profile->components.count;
    if (count == 0)
        return 0;
    const struct timemory_component **components = calloc(count, sizeof *components);
    if (!components)
        return -ENOMEM;
    memcpy(components, report->profile->components.items, count * sizeof *components);
    qsort(components, count, sizeof *components, compare_components);

    int result = 0;
    for (size_t i = 0; i < count && result == 0; i++) {
        struct tim_tree tree;
        result = tim_tree_merge(&tree, report->profile, components[i], report->grouping, true);
        if (result < 0)
            break;
        result = tim_gather_owners(&tree);
        if (result == 0 && report->compares_ranks && components[i]->value_count > 0)
            result = tim_imbalance_find(&tree);
        if (result == 0 && tim_tree_next(&tree, 0))
            result = visit(&tree, context);
        tim_tree_free(&tree);
    }
    free(components);
    return result;
}
