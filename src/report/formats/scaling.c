#include "report/formats/scaling.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "profile/ranks.h"

struct sized_run {
    const struct tim_profile *profile;
    double workers;
    double label; /* 0 unless it is a number */
};

/* Stops the walk with 1. A main thread that only waits for its team is not counted. */
static int count_workers(const struct tim_tree *tree, void *context)
{
    struct sized_run *run = context;
    run->workers = tim_profile_rank_count(tree->profile);
    for (uint32_t row = 1; row < tree->rows.count; row++) {
        struct tim_figures figures;
        tim_tree_figures(tree, row, 0, &figures);
        run->workers = TIM_MAX(run->workers, figures.threads);
    }
    return 1;
}

static double number_in_label(const struct tim_profile *profile)
{
    char *end;
    double number = strtod(profile->outcomes.count ? profile->outcomes.items[0]->label : "", &end);
    return number > 0 && number < 1e15 && !*end ? number : 0;
}

static int compare_sizes(const void *first, const void *second)
{
    const struct sized_run *a = first, *b = second;
    return (a->workers > b->workers) - (a->workers < b->workers);
}

static int add_run(const struct tim_tree *tree, void *context)
{
    struct tim_scaling *scaling = context;
    uint32_t value = tim_tree_first_shown(tree);
    if (!scaling->value) {
        scaling->value = &tree->component->values[value];
        tim_metric_name(tree->component, value, scaling->metric);
        scaling->scope = tim_metric_size_scope(tree->component, value);
    }
    return tim_joined_add(&scaling->joined, tree, value) < 0 ? -ENOMEM : 1;
}

static int size_runs(struct tim_scaling *scaling, struct tim_report report, struct sized_run *runs,
                     size_t count)
{
    report.shape = (struct tim_shape){ .components = report.shape.components };
    scaling->is_sized_by_label = true;
    for (struct sized_run *run = runs; run < runs + count; run++) {
        report.profile = run->profile;
        if (!tim_shape_check_one_metric(report.shape.components, run->profile, "--scaling"))
            return -ECANCELED;
        int result = tim_joined_each_tree(&report, count_workers, run);
        /* Samples and calls may have missed a thread that ran. */
        struct tim_report timed = { run->profile, .shape.components = "wall_clock" };
        if (result > 0 && strcmp(report.shape.components, timed.shape.components) != 0 &&
            tim_joined_each_tree(&timed, count_workers, run) < 0)
            return -ENOMEM;
        if (result == 0)
            tim_inform("run %s has no regions that measured %s", run->profile->processes.items->run,
                       report.shape.components);
        if (result <= 0)
            return result < 0 ? result : -ECANCELED;
        scaling->is_sized_by_label &= (run->label = number_in_label(run->profile)) > 0;
    }
    for (size_t i = 0; scaling->is_sized_by_label && i < count; i++)
        runs[i].workers = runs[i].label;
    qsort(runs, count, sizeof *runs, compare_sizes);
    if (runs[0].workers < runs[count - 1].workers)
        return 0;
    tim_inform(
        "--scaling needs runs of different sizes, and found %zu of size %g; vary the threads "
        "or ranks, or give each run its size as its --label",
        count, runs[0].workers);
    return -ECANCELED;
}

static int add_runs(struct tim_scaling *scaling, struct tim_report report,
                    const struct sized_run *runs, size_t count)
{
    struct tim_scaling_size *size = NULL;
    for (size_t i = 0; i < count; i++) {
        if (!size || size->workers != runs[i].workers) {
            if (!(size = TIM_ARRAY_APPEND(scaling->sizes)))
                return -ENOMEM;
            *size = (struct tim_scaling_size){ runs[i].workers, i, .runs = 0 };
            snprintf(size->title, sizeof size->title, "size %.15g", size->workers);
        }
        size->runs++;
        report.profile = runs[i].profile;
        if (tim_joined_each_tree(&report, add_run, scaling) < 0)
            return -ENOMEM;
    }
    tim_joined_finish(&scaling->joined);
    return 0;
}

int tim_scaling_find(struct tim_scaling *scaling, const struct tim_report *report,
                     const struct tim_profile *const *profiles, size_t count)
{
    *scaling = (struct tim_scaling){ .report = report };
    struct tim_report each = *report;
    each.shape.components = each.shape.components ? each.shape.components : "wall_clock";
    each.compares_ranks = false;
    struct sized_run *runs = calloc(count, sizeof *runs);
    if (!runs)
        return -ENOMEM;
    for (size_t i = 0; i < count; i++)
        runs[i].profile = profiles[i];
    int result = size_runs(scaling, each, runs, count);
    result = result < 0 ? result : add_runs(scaling, each, runs, count);
    free(runs);
    return result;
}

void tim_scaling_free(struct tim_scaling *scaling)
{
    tim_joined_free(&scaling->joined);
    TIM_ARRAY_FREE(scaling->sizes);
}

/* By counting, since a size has few runs. */
static double median_of(const struct tim_scaling *scaling, uint32_t row, size_t index)
{
    const struct tim_scaling_size *size = &scaling->sizes.items[index];
    size_t end = size->first_column + size->runs;
    double low = NAN, high = NAN;
    for (size_t i = size->first_column; i < end; i++) {
        double figure = tim_joined_at(&scaling->joined, row, i);
        size_t below = 0, above = 0, known = 0;
        for (size_t j = size->first_column; j < end && !isnan(figure); j++) {
            double other = tim_joined_at(&scaling->joined, row, j);
            below += other < figure;
            above += other > figure;
            known += !isnan(other);
        }
        if (known && 2 * below <= known && 2 * above <= known) {
            low = low < figure ? low : figure;
            high = high > figure ? high : figure;
        }
    }
    return (low + high) / 2;
}

struct tim_scaling_point tim_scaling_at(const struct tim_scaling *scaling, uint32_t row,
                                        size_t size)
{
    double total = median_of(scaling, row, size), smallest = median_of(scaling, row, 0);
    double speed_up = total > 0 && smallest > 0 ? smallest / total : NAN;
    return (struct tim_scaling_point){ total, speed_up,
                                       speed_up * scaling->sizes.items[0].workers /
                                           scaling->sizes.items[size].workers };
}
