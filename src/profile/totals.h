/* The numbers behind a merged tree's rows. Only this folder looks inside. */
#ifndef TIM_PROFILE_TOTALS_H
#define TIM_PROFILE_TOTALS_H

#include <math.h>

#include "base/map.h"
#include "profile/image.h"
#include "profile/tree.h"

/* One cell, over all the nodes of a row. Ticks have become nanoseconds. */
struct tim_column_total {
    uint64_t laps;
    double sum;
    uint64_t exact_sum;
    double min;
    double max;
    double deviations; /* the sum of the laps' squared distances from their mean */
    double children;   /* the sums of the children that ran on the same thread */
    double slowest;    /* over the threads before the latest */
    double latest;     /* the latest thread's sum */
    uint32_t history;  /* the first of its list in `histories`, counted from 1 */
};

struct tim_row_total {
    double open_ns;
    uint32_t threads;
    uint32_t latest_tree; /* numbered from 1 through all processes */
    uint32_t last_contributor;
    uint32_t thread;       /* of its nodes, when threads are kept apart */
    uint32_t next_reached; /* see upwards.h */
    bool holds_frees;
    struct tim_column_total columns[];
};

/* `weight` laps of about this value. */
struct tim_point {
    uint64_t column; /* row * columns + column */
    double value;
    uint64_t weight;
};

struct tim_totals {
    /* A value has one column, and a ratio three, as in a node. */
    uint32_t columns;
    uint16_t first_column[TIMEMORY_MAX_VALUES];
    size_t row_size;
    TIM_ARRAY(char) rows;
    TIM_ARRAY(struct tim_point) points;
    TIM_ARRAY(uint32_t) point_starts; /* of each column, once they are sorted */
    struct tim_map row_places;        /* these two only while merging; by parent row and name */
    tim_bytes scratch;
    bool has_many_processes;
    bool keeps_equal_points;     /* few repeat, so looking for them would cost more than it saves */
    struct tim_map point_places; /* by column and value, until they are sorted */
    TIM_ARRAY(struct tim_cell_history) histories; /* only if the profile has a timeline */
};

static inline struct tim_row_total *tim_row_total(const struct tim_totals *totals, uint32_t row)
{
    return (void *) (totals->rows.items + row * totals->row_size);
}

/* Joins the statistics of two sets of laps. One that is unknown in either stays so. */
static inline void tim_column_add_laps(struct tim_column_total *column,
                                       const struct tim_column_total *added)
{
    if (added->laps == 0)
        return;
    double earlier = (double) column->laps;
    double laps = (double) added->laps;
    double gap = earlier > 0 ? added->sum / laps - column->sum / earlier : 0;
    column->deviations += added->deviations + gap * gap * earlier * laps / (earlier + laps);
    if (earlier == 0 || added->min < column->min || isnan(added->min))
        column->min = added->min;
    if (earlier == 0 || added->max > column->max || isnan(added->max))
        column->max = added->max;
    column->laps += added->laps;
    column->sum += added->sum;
    column->exact_sum += added->exact_sum;
}

/* What the latest thread has of a value. */
static inline double tim_latest_total(const struct tim_column_total *column, uint32_t rule)
{
    if (rule != TIMEMORY_RULE_RATIO)
        return column->latest;
    return column[2].latest != 0 ? column[1].latest / column[2].latest : 0;
}

/* The largest total of one thread. */
static inline double tim_slowest_total(const struct tim_row_total *total,
                                       const struct tim_column_total *column, uint32_t rule)
{
    double latest = tim_latest_total(column, rule);
    return total->threads > 1 ? TIM_MAX(column->slowest, latest) : latest;
}

/* The merge of all processes, with percentiles, before rows have come to include those below them.
 */
int tim_tree_gather(struct tim_tree *tree, const struct tim_profile *profile,
                    const struct timemory_component *component);

/* Replaces a tree that has no percentiles with that of another profile, in the same memory. */
int tim_tree_merge_anew(struct tim_tree *tree, const struct tim_profile *profile);

/* From a value's one or three columns. */
void tim_column_figures(const struct timemory_component *component, uint32_t value,
                        const struct tim_row_total *total, const struct tim_column_total *column,
                        struct tim_figures *figures);

/* The first three return false without memory. Points can be looked up only once they are sorted.
 */
bool tim_points_add(struct tim_totals *totals, uint64_t column, double value, uint64_t weight);
/* `whole` says that the laps are whole numbers. `scale` converts them. */
bool tim_points_add_spread(struct tim_totals *totals, uint64_t column,
                           const struct tim_image_spread *spread, bool whole, double scale);
bool tim_points_sort(struct tim_totals *totals, size_t rows);
const struct tim_point *tim_points_of(const struct tim_totals *totals, uint32_t row, uint32_t value,
                                      size_t *count);
double tim_bucket_middle(int64_t key, bool whole);

#endif
