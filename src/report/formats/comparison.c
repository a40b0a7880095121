/* Gathering each run's figures. */
#include "report/formats/comparison.h"

#include <errno.h>
#include <stdlib.h>

#include "base/log.h"
#include "profile/switched_off.h"
#include "settings/units.h"

#define DEFAULT_ABSOLUTE_NS 1e6
#define DEFAULT_ABSOLUTE_BYTES 1e6

/* A function that was switched off in any run has partial figures there, and its callees have
 * moved up. */
static bool skip_switched_off(struct tim_joined *joined, const struct tim_profile *run)
{
    for (size_t i = 0; i < run->processes.count; i++)
        for (const struct tim_switched_off *one = run->processes.items[i].switched_off; one;
             one = one->next)
            if (!tim_labels_add(&joined->skipped, one->function->text, one->function->length))
                return false;
    return true;
}

/* Stops the walk with 1. */
static int add_tree(const struct tim_tree *tree, void *context)
{
    struct tim_comparison *comparison = context;
    uint32_t value = tim_tree_first_shown(tree);
    comparison->value = tree->component->values[value];
    tim_metric_name(tree->component, value, comparison->metric);
    comparison->scope = tim_metric_size_scope(tree->component, value);
    return tim_joined_add(&comparison->joined, tree, value) < 0 ? -ENOMEM : 1;
}

static bool has_only_outcomes(const struct tim_comparison *comparison)
{
    for (const struct tim_side *side = comparison->sides; side < comparison->sides + TIM_SIDES;
         side++)
        for (size_t i = 0; i < side->runs.count; i++)
            if (!side->runs.items[i]->outcomes.count ||
                tim_profile_measures(side->runs.items[i], "wall_clock"))
                return false;
    return !comparison->component;
}

static int add_outcome(struct tim_comparison *comparison, const struct tim_profile *run)
{
    uint64_t longest = 0;
    for (size_t i = 0; i < run->outcomes.count; i++)
        longest = TIM_MAX(longest, run->outcomes.items[i]->elapsed_ns);
    comparison->value = (struct timemory_value){ "", "", 1, .quantity = TIMEMORY_QUANTITY_TIME };
    strcpy(comparison->metric, "wall_clock");
    comparison->scope = "of the whole program";
    return tim_joined_add_one(&comparison->joined, "(whole program)", (double) longest);
}

static int add_run(struct tim_comparison *comparison, const struct tim_side *side, size_t index)
{
    struct tim_report report = { side->runs.items[index], .grouping = TIM_MERGE_ALL };
    report.shape.components = comparison->component ? comparison->component : "wall_clock";
    if (!tim_shape_check_one_metric(report.shape.components, report.profile, "diff"))
        return -ECANCELED;
    int result = tim_joined_each_tree(&report, add_tree, comparison);
    if (result == 0)
        tim_inform("%s: run %s has no regions that measured %s", side->path,
                   report.profile->processes.items->run, report.shape.components);
    return result == 0 ? -ECANCELED : TIM_MIN(result, 0);
}

int tim_compare(struct tim_comparison *comparison)
{
    const struct tim_side *sides = comparison->sides;
    bool is_whole_program = has_only_outcomes(comparison);
    int result = 0;
    for (const struct tim_side *side = sides; side < sides + TIM_SIDES; side++)
        for (size_t i = 0; i < side->runs.count; i++)
            result = skip_switched_off(&comparison->joined, side->runs.items[i]) ? result : -ENOMEM;
    for (const struct tim_side *side = sides; side < sides + TIM_SIDES; side++)
        for (size_t i = 0; result == 0 && i < side->runs.count; i++)
            result = is_whole_program ? add_outcome(comparison, side->runs.items[i])
                                      : add_run(comparison, side, i);
    if (result < 0)
        return result;
    tim_joined_finish(&comparison->joined);

    struct tim_display display;
    tim_default_display_of(&comparison->value, &display);
    uint32_t quantity = comparison->value.quantity;
    comparison->absolute_raw = !isnan(comparison->absolute)
                                   ? comparison->absolute * display.unit_size
                               : quantity == TIMEMORY_QUANTITY_TIME   ? DEFAULT_ABSOLUTE_NS
                               : quantity == TIMEMORY_QUANTITY_MEMORY ? DEFAULT_ABSOLUTE_BYTES
                                                                      : 0;
    return tim_comparison_judge(comparison);
}

void tim_comparison_free(struct tim_comparison *comparison)
{
    tim_joined_free(&comparison->joined);
    free(comparison->changes);
}
