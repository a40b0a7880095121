#include "base/merge_rule.h"
#include "os/cpu.h"
#include "profile/totals.h"

static double ratio(double numerator, double denominator)
{
    return denominator > 0 ? numerator / denominator : 0;
}

static void fill_statistics(const struct tim_column_total *column, uint64_t laps,
                            struct tim_figures *figures)
{
    if (laps == 0)
        return;
    double count = (double) laps;
    figures->lap_sum = column->sum;
    figures->mean = column->sum / count;
    figures->min = column->min;
    figures->max = column->max;
    figures->variance = laps > 1 ? column->deviations / (count - 1) : 0;
    figures->stddev = tim_cpu_sqrt(figures->variance);
    figures->sum_of_squares = column->deviations + column->sum * figures->mean;
}

void tim_column_figures(const struct timemory_component *component, uint32_t value,
                        const struct tim_row_total *total, const struct tim_column_total *column,
                        struct tim_figures *figures)
{
    const struct timemory_value *described = &component->values[value];
    uint64_t laps = column->laps;

    *figures = (struct tim_figures){
        .total = column->sum,
        .exact_total = (int64_t) column->exact_sum,
        .numerator = column->sum,
        .slowest = tim_slowest_total(total, column, described->rule),
        .self = column->sum,
        .threads = total->threads,
    };
    fill_statistics(column, laps, figures);

    if (described->rule == TIMEMORY_RULE_RATIO) {
        figures->numerator = column[1].sum;
        figures->denominator = column[2].sum;
        figures->total = ratio(column[1].sum, column[2].sum);
        figures->self =
            ratio(column[1].sum - column[1].children, column[2].sum - column[2].children);
    } else if (described->rule == TIMEMORY_RULE_ELAPSED) {
        figures->exact_total =
            column->sum < 9e18 ? (int64_t) (TIM_MAX(column->sum, -9e18) + 0.5) : INT64_MAX;
        figures->open_at_least = total->open_ns;
        figures->self += total->open_ns - column->children;
    } else if (described->merge != TIMEMORY_MERGE_SUM) {
        figures->total = described->merge == TIMEMORY_MERGE_MAX   ? figures->max
                         : described->merge == TIMEMORY_MERGE_MIN ? figures->min
                                                                  : figures->mean;
        figures->numerator = figures->self = figures->slowest = figures->total;
        figures->exact_total = tim_number_from_real(described->type, figures->total).integer;
    } else if (described->quantity == TIMEMORY_QUANTITY_INSTANT && laps > 1) {
        /* Instants do not add up. The overflow row has many, and shows its earliest. */
        figures->total = figures->numerator = figures->self = figures->slowest = column->min;
        figures->exact_total = column->min > 0 && column->min < 9e18 ? (int64_t) column->min : 0;
    } else if (described->rule == TIMEMORY_RULE_CHANGE && laps > 0 &&
               described->quantity != TIMEMORY_QUANTITY_INSTANT &&
               !(component->flags & TIMEMORY_TRACKS_DATA)) {
        /* Unlike a change, a stored number does not include those stored inside its region. */
        figures->self -= column->children;
    }
    /* A child can outlast its parent when they end out of order. */
    if (described->quantity == TIMEMORY_QUANTITY_TIME || described->rule == TIMEMORY_RULE_RATIO)
        figures->self = isnan(figures->total) ? NAN : TIM_MAX(figures->self, 0);
}

void tim_tree_figures(const struct tim_tree *tree, uint32_t row, uint32_t value,
                      struct tim_figures *figures)
{
    const struct tim_row_total *total = tim_row_total(tree->totals, row);
    const struct tim_column_total *column = &total->columns[tree->totals->first_column[value]];
    tim_column_figures(tree->component, value, total, column, figures);
    if (tree->profile->adds_up_threads)
        figures->slowest = NAN;
    if (!tree->profile->timeline.is_narrowed)
        return;
    /* A lap that ended in the span may have children that ended before it. */
    if (tree->rows.items[row].is_parent && !(tree->component->flags & TIM_SUMS_UPWARDS))
        figures->self = NAN;
    if (tree->rows.items[row].is_unknown || isnan(figures->total))
        figures->total = figures->numerator = figures->slowest = figures->self = NAN;
    if (tree->rows.items[row].is_unknown)
        figures->lap_sum = figures->mean = figures->min = figures->max = figures->variance =
            figures->stddev = figures->sum_of_squares = NAN;
}
