/* How a merged tree's rows are spread over the ranks. A rank's share is its own total, over all its
 * threads and processes. */
#ifndef TIM_PROFILE_IMBALANCE_H
#define TIM_PROFILE_IMBALANCE_H

#include "profile/summary_format.h"
#include "profile/tree.h"

/* For a tree of TIM_MERGE_ALL. Returns 0 or -ENOMEM. */
int tim_imbalance_find(struct tim_tree *tree);
void tim_imbalance_join(struct tim_imbalance *total, const struct tim_imbalance *added);

/* NULL before that. Its `ranks` is 0 where a row stands for one lap of a timeline. */
static inline struct tim_imbalance *tim_tree_imbalance(const struct tim_tree *tree, uint32_t row,
                                                       uint32_t value)
{
    return tree->imbalances.items
               ? &tree->imbalances.items[(size_t) row * tree->component->value_count + value]
               : NULL;
}

#endif
