/* Which of a profile's rows a report shows, and in which order. */
#ifndef TIM_REPORT_FORMATS_SHAPE_H
#define TIM_REPORT_FORMATS_SHAPE_H

#include <regex.h>

#include "profile/tree.h"

enum tim_sort_key {
    TIM_SORT_NONE,
    TIM_SORT_TOTAL,
    TIM_SORT_SELF,
    TIM_SORT_COUNT,
    TIM_SORT_MEAN,
    TIM_SORT_MAX,
    TIM_SORT_P99,
    TIM_SORT_NAME,
};

enum tim_outline {
    TIM_OUTLINE_TREE,
    TIM_OUTLINE_FLAT,
    TIM_OUTLINE_CALLERS,
};

/* All zero is everything, as it was recorded. */
struct tim_shape {
    const char *components; /* a list of components and of values, as in read_bytes.read_rate */
    enum tim_outline outline;
    enum tim_sort_key sort;
    const regex_t *match;
    double least_percent;
    uint32_t levels;
};

static inline bool tim_shape_changes_rows(const struct tim_shape *shape)
{
    return shape->outline || shape->sort || shape->match || shape->least_percent > 0 ||
           shape->levels;
}

/* The values of a component that a list chooses, as bits; all if it is NULL. `place` may be NULL,
 * and gets the place in the list at which the first is named. */
uint64_t tim_shape_values(const char *list, const struct timemory_component *component,
                          size_t *place);
/* False after a message, if the list names something that the profile lacks. */
bool tim_shape_check_components(const char *list, const struct tim_profile *profile);
/* False, after a message about `user`, if the list names several metrics or a time of day. */
bool tim_shape_check_one_metric(const char *list, const struct tim_profile *profile,
                                const char *user);

/* Sorts and hides rows, going by the first value that is shown. Returns 0 or -ENOMEM. */
int tim_shape_apply(const struct tim_shape *shape, struct tim_tree *tree);

static inline bool tim_tree_shows(const struct tim_tree *tree, uint32_t value)
{
    return !(tree->hidden_values >> value & 1);
}

static inline uint32_t tim_tree_first_shown(const struct tim_tree *tree)
{
    return (uint32_t) __builtin_ctzll(~tree->hidden_values);
}

#endif
