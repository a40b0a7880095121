/* Reading and clearing the results while the program runs. */
#include "api/core.h"

#include <errno.h>

#include "base/merge_rule.h"
#include "components/user_bundles.h"
#include "os/cpu.h"
#include "os/fork.h"
#include "os/pages.h"
#include "profile/tree.h"
#include "record/clear.h"
#include "record/late.h"
#include "record/recorder.h"
#include "settings/units.h"

struct timemory_results {
    struct tim_profile profile;
    struct tim_tree tree;
    uint32_t row;
    bool has_more;
    struct timemory_row shown;
    struct tim_display displays[TIMEMORY_MAX_VALUES];
    struct timemory_figures figures[TIMEMORY_MAX_VALUES];
    const struct timemory_figures *pointers[TIMEMORY_MAX_VALUES];
};

static int merge(struct timemory_results *results, const char *name, enum tim_grouping grouping)
{
    if (!tim_store_is_open())
        return 0;
    tim_late_settle(TIMEMORY_SNAPSHOT);
    tim_store_note_time();
    int result = tim_store_read(&results->profile);
    for (size_t i = 0; result == 0 && i < results->profile.components.count; i++) {
        const struct timemory_component *component = results->profile.components.items[i];
        if (strcmp(component->name, name) != 0)
            continue;
        result = tim_tree_merge(&results->tree, &results->profile, component, grouping, false);
        results->has_more = result == 0;
        for (uint32_t value = 0; value < component->value_count; value++)
            tim_display_of(&component->values[value], &results->displays[value]);
        break;
    }
    return result;
}

int tim_api_results_read(const char *component, unsigned options, struct timemory_results **results)
{
    if (!results)
        return -EINVAL;
    *results = NULL;
    if (options & ~(unsigned) TIMEMORY_RESULTS_BY_THREAD)
        return -EINVAL;
    const struct timemory_component *known = tim_api_component_find(component);
    if (!known)
        return -ENOENT;
    struct timemory_results *read = tim_pages_allocate(sizeof *read);
    if (!read)
        return -ENOMEM;
    int saved_errno = errno;
    int result = merge(read, known->name, options ? TIM_BY_THREAD : TIM_MERGE_ALL);
    errno = saved_errno;
    if (result < 0)
        tim_api_results_free(read);
    else
        *results = read;
    return result;
}

static void describe_value(struct timemory_results *results, uint32_t value)
{
    struct tim_figures raw;
    tim_tree_figures(&results->tree, results->row, value, &raw);
    double unit = results->displays[value].unit_size;
    results->figures[value] = (struct timemory_figures){
        .name = tim_value_name(&results->tree.component->values[value]),
        .unit = results->displays[value].unit,
        .total = raw.total / unit,
        .self = raw.self / unit,
        .mean = raw.mean / unit,
        .min = raw.min / unit,
        .max = raw.max / unit,
        .stddev = raw.stddev / unit,
    };
    results->pointers[value] = &results->figures[value];
}

const struct timemory_row *tim_api_results_next(struct timemory_results *results)
{
    TIM_QUIET_FLOATS;
    if (!results || !results->has_more)
        return NULL;
    const struct tim_tree *tree = &results->tree;
    results->row = tim_tree_next(tree, results->row);
    results->has_more = results->row != 0;
    if (!results->has_more)
        return NULL;
    const struct tim_row *row = &tree->rows.items[results->row];
    for (uint32_t value = 0; value < tree->component->value_count; value++)
        describe_value(results, value);
    results->shown = (struct timemory_row){
        .label = row->label->text,
        .depth = row->depth,
        .thread = tree->contributors.items[row->contributors].thread,
        .count = row->count,
        .open = row->open,
        .value_count = tree->component->value_count,
        .values = results->pointers,
    };
    return &results->shown;
}

void tim_api_results_free(struct timemory_results *results)
{
    if (!results)
        return;
    tim_tree_free(&results->tree);
    tim_profile_free(&results->profile);
    tim_pages_free(results, sizeof *results);
}

void tim_api_results_clear(const char *components)
{
    tim_recorder_start();
    if (tim_recorder_is_closed() || tim_fork_memory_is_borrowed())
        return;
    struct tim_selection selection = tim_components_parse(components);
    tim_user_bundles_expand(&selection);
    if (!components)
        memset(&selection, 0xff, sizeof selection);
    tim_late_settle(TIMEMORY_SNAPSHOT);
    tim_clear(&selection);
}
