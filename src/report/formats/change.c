#include "report/formats/change.h"

#include <math.h>

#include "base/cell.h"

#define LEAST_FACTOR 1.5
#define LEAST_INTERVALS 3
#define LEAST_AGREEMENT 0.8

double tim_mean_lap(const struct tim_interval_figures *series, size_t first, size_t end)
{
    double laps = 0, sum = 0;
    for (size_t i = first; i < end; i++) {
        laps += (double) series[i].count;
        sum += series[i].figures.lap_sum;
    }
    return laps > 0 ? sum / laps : NAN;
}

static bool counts(const struct tim_interval_figures *interval)
{
    return interval->count > 0 && interval->figures.mean > 0;
}

/* A histogram's key is close to a logarithm, on which one stall does not outweigh all else. */
static double level_of(const struct tim_interval_figures *interval)
{
    return tim_key_of_positive(interval->figures.mean);
}

static bool intervals_agree(const struct tim_interval_figures *series, size_t first, size_t end,
                            double middle, bool above)
{
    double all = 0, agreeing = 0;
    for (size_t i = first; i < end; i++) {
        all += counts(&series[i]);
        agreeing += counts(&series[i]) && (level_of(&series[i]) > middle) == above;
    }
    return agreeing >= LEAST_AGREEMENT * all;
}

bool tim_find_change(const struct tim_interval_figures *series, size_t count,
                     struct tim_change *change)
{
    double intervals = 0, levels = 0;
    for (size_t i = 0; i < count; i++) {
        intervals += counts(&series[i]);
        levels += counts(&series[i]) ? level_of(&series[i]) : 0;
    }
    /* Least squares, with one level before the split and another after it. */
    double best = 0, middle = 0, earlier = 0, earlier_levels = 0;
    for (size_t i = 0; i < count; i++) {
        if (!counts(&series[i]))
            continue;
        double later = intervals - earlier;
        if (earlier >= LEAST_INTERVALS && later >= LEAST_INTERVALS) {
            double before = earlier_levels / earlier, after = (levels - earlier_levels) / later;
            double fit = (after - before) * (after - before) * earlier * later;
            if (fit > best) {
                best = fit;
                middle = (before + after) / 2;
                change->edge = i;
            }
        }
        earlier++;
        earlier_levels += level_of(&series[i]);
    }
    if (best == 0)
        return false;
    change->before = tim_mean_lap(series, 0, change->edge);
    change->after = tim_mean_lap(series, change->edge, count);
    bool rose = change->after > change->before;
    double low = TIM_MIN(change->before, change->after);
    return low > 0 && TIM_MAX(change->before, change->after) >= LEAST_FACTOR * low &&
           intervals_agree(series, 0, change->edge, middle, !rose) &&
           intervals_agree(series, change->edge, count, middle, rose);
}
