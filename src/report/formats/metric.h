/* One value of one component, and what it makes sense to say about it. */
#ifndef TIM_REPORT_FORMATS_METRIC_H
#define TIM_REPORT_FORMATS_METRIC_H

#include "base/merge_rule.h"
#include "profile/tree.h"

#define TIM_METRIC_NAME_SIZE 160

enum tim_metric_kind {
    TIM_METRIC_AMOUNT,  /* laps add up, also into the parent's */
    TIM_METRIC_SAMPLED, /* an amount whose laps are samples, which say nothing one by one */
    TIM_METRIC_TALLY,   /* a reading whose laps add up, though not into the parent's */
    TIM_METRIC_RATIO,
    TIM_METRIC_LEVEL, /* a reading, such as a size, whose sum means nothing */
    TIM_METRIC_INSTANT,
};

enum tim_metric_kind tim_metric_kind(const struct timemory_component *component, uint32_t index);

static inline bool tim_metric_adds_up(const struct timemory_component *component, uint32_t value)
{
    return tim_metric_kind(component, value) <= TIM_METRIC_TALLY;
}

/* As in "wall_clock" or "memory_allocations.peak", in printable ASCII. Returns `name`. */
const char *tim_metric_name(const struct timemory_component *component, uint32_t value,
                            char name[TIM_METRIC_NAME_SIZE]);

/* The one figure that stands for a row: for an amount its slowest thread's total, where known. */
double tim_metric_size(const struct tim_tree *tree, uint32_t row, uint32_t value);
/* Whose figure that is, in words that follow the metric's name. */
const char *tim_metric_size_scope(const struct timemory_component *component, uint32_t value);
/* What shares of that are shares of, whichever rows are hidden. */
double tim_metric_whole(const struct tim_tree *tree, uint32_t value);
bool tim_profile_measures(const struct tim_profile *profile, const char *component);
/* The longest process's, or that of the span. */
double tim_profile_elapsed_ns(const struct tim_profile *profile);

/* Such a row repeats what the regions beside it hold. */
bool tim_row_is_whole_heap(const struct tim_tree *tree, uint32_t index);
/* For stacks, which must add up. Each row's self, and that of the rows hidden below it. To be
 * freed; NULL without memory. */
double *tim_metric_selves(const struct tim_tree *tree, uint32_t value);

#endif
