/* From each run's figures to intervals and a verdict. */
#include <errno.h>
#include <stdlib.h>

#include "report/formats/comparison.h"
#include "report/formats/statistics.h"

#define LEAST_VARIANCE 1e-12  /* counts have none */
#define NORMAL_AT_POWER 0.842 /* "to detect" is four times in five */
#define MOST_NOISY_SHARE 0.05
#define MOST_RUNS 4096

struct judge {
    struct tim_comparison *comparison;
    size_t rows;
    struct tim_variance_prior prior;
};

/* For the runs of an experiment, made or planned. */
struct design {
    double runs[TIM_SIDES];
    double critical[2]; /* by `has_own_variance` */
};

static double degrees_of(const double runs[TIM_SIDES])
{
    return runs[TIM_BASE] + runs[TIM_NEW] - 2;
}

/* A run that lacks the row counts as 0, and then logarithms give way to ratios to the mean. */
static void estimate(const struct tim_comparison *comparison, uint32_t row, const double *runs)
{
    const struct tim_joined *joined = &comparison->joined;
    struct tim_change *change = &comparison->changes[row];
    bool takes_logarithms = true;
    for (size_t i = 0; i < joined->columns.count; i++)
        takes_logarithms &= tim_joined_at(joined, row, i) > 0;
    double squares = 0;
    for (size_t side = 0, column = 0; side < TIM_SIDES; side++) {
        double mean = 0, deviations = 0;
        bool is_present = false;
        for (size_t i = 0; i < comparison->sides[side].runs.count; i++) {
            double figure = tim_joined_at(joined, row, column++);
            is_present |= !isnan(figure);
            figure = takes_logarithms ? log(figure) : isnan(figure) ? 0 : figure;
            double step = figure - mean;
            mean += step / (double) (i + 1);
            deviations += step * (figure - mean);
        }
        change->means[side] = !is_present ? NAN : takes_logarithms ? exp(mean) : mean;
        squares += takes_logarithms || deviations == 0 ? deviations : deviations / (mean * mean);
    }
    change->ratio = change->means[TIM_BASE] > 0 && change->means[TIM_NEW] >= 0
                        ? change->means[TIM_NEW] / change->means[TIM_BASE]
                        : NAN;
    change->low = change->high = NAN;
    change->variance = fmax(squares / degrees_of(runs), LEAST_VARIANCE);
}

static enum tim_status first_status(const struct tim_comparison *comparison, uint32_t row)
{
    const double *means = comparison->changes[row].means;
    const char *label = comparison->joined.tree.rows.items[row].label->text;
    if ((comparison->match && regexec(comparison->match, label, 0, NULL, 0) != 0) ||
        (isnan(means[TIM_BASE]) && isnan(means[TIM_NEW])))
        return TIM_UNTESTED;
    return isnan(means[TIM_BASE]) ? TIM_ADDED : isnan(means[TIM_NEW]) ? TIM_REMOVED : TIM_UNCHANGED;
}

/* A region that has grown large matters, however small it was. */
static double size_of(const struct tim_change *change)
{
    return fmax(fabs(change->means[TIM_BASE]), fabs(change->means[TIM_NEW]));
}

/* A smaller row could never pass the absolute threshold, so it need not widen the intervals. */
static bool is_tested(const struct tim_comparison *comparison, const struct tim_change *change)
{
    return change->status <= TIM_NOISY &&
           fmax(change->means[TIM_BASE], change->means[TIM_NEW]) > comparison->absolute_raw;
}

static bool share_variances(struct judge *judge, double degrees)
{
    struct tim_comparison *comparison = judge->comparison;
    double *variances = calloc(judge->rows, sizeof *variances);
    if (!variances)
        return false;
    for (size_t row = 1; row < judge->rows; row++)
        if (is_tested(comparison, &comparison->changes[row]))
            variances[comparison->tested++] = comparison->changes[row].variance;
    if (degrees > 0)
        judge->prior = tim_variance_prior(variances, comparison->tested, degrees);
    free(variances);
    struct tim_variance_prior prior = judge->prior;
    for (size_t row = 1; degrees > 0 && row < judge->rows; row++) {
        struct tim_change *change = &comparison->changes[row];
        /* Or one stray run would pass for a change, since quiet regions vouch for it. */
        change->has_own_variance =
            !is_tested(comparison, change) ||
            change->variance > prior.variance * tim_unusual_variance_ratio(degrees);
        if (!change->has_own_variance)
            change->variance = (prior.degrees * prior.variance + degrees * change->variance) /
                               (prior.degrees + degrees);
    }
    return true;
}

static struct design design_for(const struct judge *judge, double base_runs, double new_runs)
{
    struct design design = { { base_runs, new_runs }, { NAN, NAN } };
    double tail = (1 - TIM_CONFIDENCE) / 2 / (double) TIM_MAX(judge->comparison->tested, 1);
    double degrees = degrees_of(design.runs);
    for (int is_own = 0; degrees > 0 && is_own < 2; is_own++)
        design.critical[is_own] =
            tim_student_critical(tail, degrees + !is_own * judge->prior.degrees);
    return design;
}

static double standard_error(const struct design *design, const struct tim_change *change)
{
    return sqrt(change->variance * (1 / design->runs[TIM_BASE] + 1 / design->runs[TIM_NEW]));
}

static bool is_noisy(const struct tim_comparison *comparison, const struct design *design,
                     const struct tim_change *change)
{
    double wanted = TIM_TIMES_THRESHOLD_TO_DETECT * comparison->threshold;
    return is_tested(comparison, change) && size_of(change) * wanted > comparison->absolute_raw &&
           (design->critical[change->has_own_variance] + NORMAL_AT_POWER) *
                   standard_error(design, change) >
               log1p(wanted);
}

static bool is_too_noisy(const struct judge *judge, const struct design *design)
{
    double noisy = 0, whole = 0;
    for (size_t row = 1; row < judge->rows; row++) {
        const struct tim_change *change = &judge->comparison->changes[row];
        whole += change->weight;
        noisy += is_noisy(judge->comparison, design, change) ? change->weight : 0;
    }
    return noisy > MOST_NOISY_SHARE * whole;
}

static size_t find_enough_runs(const struct judge *judge, size_t fewest)
{
    size_t most = MOST_RUNS;
    while (fewest < most) {
        size_t middle = (fewest + most) / 2;
        struct design design = design_for(judge, (double) middle, (double) middle);
        if (is_too_noisy(judge, &design))
            fewest = middle + 1;
        else
            most = middle;
    }
    return fewest < MOST_RUNS ? fewest : 0;
}

static void settle(const struct tim_comparison *comparison, const struct design *design,
                   struct tim_change *change, bool has_enough_runs)
{
    double margin = design->critical[change->has_own_variance] * standard_error(design, change);
    double growth = change->means[TIM_NEW] - change->means[TIM_BASE];
    change->low = change->ratio * exp(-margin);
    change->high = change->ratio * exp(margin);
    /* From nothing there is no ratio, so the new runs must differ from 0. */
    bool is_significant = isnan(change->ratio) ? margin < 1 : change->low > 1 || change->high < 1;
    if (fabs(growth) > comparison->absolute_raw &&
        fabs(growth) > comparison->threshold * fabs(change->means[TIM_BASE]))
        change->status = !is_significant || !has_enough_runs ? TIM_UNCERTAIN
                         : growth > 0                        ? TIM_WORSE
                                                             : TIM_BETTER;
    else if (has_enough_runs && is_noisy(comparison, design, change))
        change->status = TIM_NOISY;
}

/* Children come after their parents. */
static void weigh(struct tim_comparison *comparison)
{
    const struct tim_tree *tree = &comparison->joined.tree;
    for (size_t row = tree->rows.count - 1; row > 0; row--) {
        struct tim_change *change = &comparison->changes[row];
        double below = change->weight;
        double own = change->status == TIM_UNCHANGED ? size_of(change) : below;
        comparison->changes[tree->rows.items[row].parent].weight += own;
        change->weight = fmax(own - below, 0);
    }
}

int tim_comparison_judge(struct tim_comparison *comparison)
{
    struct judge judge = { .comparison = comparison, .rows = comparison->joined.tree.rows.count };
    size_t base_runs = comparison->sides[TIM_BASE].runs.count;
    size_t new_runs = comparison->sides[TIM_NEW].runs.count, fewer = TIM_MIN(base_runs, new_runs);
    const double runs[] = { (double) base_runs, (double) new_runs };
    if (!(comparison->changes = calloc(judge.rows, sizeof *comparison->changes)))
        return -ENOMEM;
    for (uint32_t row = 1; row < judge.rows; row++) {
        estimate(comparison, row, runs);
        comparison->changes[row].status = first_status(comparison, row);
    }
    weigh(comparison);
    if (!share_variances(&judge, degrees_of(runs)))
        return -ENOMEM;
    struct design design = design_for(&judge, runs[TIM_BASE], runs[TIM_NEW]);
    size_t common = 0;
    for (struct tim_change *change = comparison->changes + 1;
         change < comparison->changes + judge.rows; change++) {
        common += change->status == TIM_UNCHANGED;
        if (change->status == TIM_UNCHANGED)
            settle(comparison, &design, change, fewer >= TIM_FEWEST_RUNS);
        comparison->tallies[change->status]++;
    }
    comparison->verdict = !common                          ? TIM_NOTHING_IN_COMMON
                          : fewer < TIM_FEWEST_RUNS        ? TIM_TOO_FEW_RUNS
                          : comparison->tallies[TIM_WORSE] ? TIM_REGRESSION
                          : is_too_noisy(&judge, &design)  ? TIM_TOO_NOISY
                                                           : TIM_PASS;
    /* Fewer runs say too little about the noise to plan by. */
    if (comparison->verdict == TIM_TOO_FEW_RUNS)
        comparison->enough_runs = TIM_FEWEST_RUNS;
    else if (comparison->verdict == TIM_TOO_NOISY)
        comparison->enough_runs = find_enough_runs(&judge, fewer + 1);
    return 0;
}
