/* Figures of several trees, of any profiles, lined up by the path of labels. */
#ifndef TIM_REPORT_FORMATS_JOINED_H
#define TIM_REPORT_FORMATS_JOINED_H

#include <math.h>

#include "base/map.h"
#include "profile/tree.h"
#include "report/formats/format.h"

struct tim_joined_column {
    TIM_ARRAY(double) figures;
};

/* All zero is empty. */
struct tim_joined {
    struct tim_tree tree; /* only its rows */
    struct tim_labels labels;
    struct tim_map places;
    TIM_ARRAY(struct tim_joined_column) columns;
    struct tim_labels skipped; /* rows of these names give way to their children */
};

/* Like tim_report_each_tree, but the laps of timeline mode share a row: the slowest thread does not
 * follow from separate ones. */
int tim_joined_each_tree(const struct tim_report *report,
                         int (*visit)(const struct tim_tree *tree, void *context), void *context);
/* Adds a column with each row's tim_metric_size. A row is shown if any tree shows it. Returns 0 or
 * -ENOMEM. */
int tim_joined_add(struct tim_joined *joined, const struct tim_tree *tree, uint32_t value);
/* A column with just one row, which has `label`. Returns as above. */
int tim_joined_add_one(struct tim_joined *joined, const char *label, double figure);
/* After the last column: links the rows that are shown. */
void tim_joined_finish(struct tim_joined *joined);
void tim_joined_free(struct tim_joined *joined);

/* NAN if the column's tree lacks the row. */
static inline double tim_joined_at(const struct tim_joined *joined, uint32_t row, size_t column)
{
    const struct tim_joined_column *found = &joined->columns.items[column];
    return row < found->figures.count ? found->figures.items[row] : NAN;
}

#endif
