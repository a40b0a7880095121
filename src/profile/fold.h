/* A merged tree turned on its head: a row for each label, wherever it ran, over its callers. */
#ifndef TIM_PROFILE_FOLD_H
#define TIM_PROFILE_FOLD_H

#include "profile/tree.h"

/* With one level that is the flat view. Each further one splits a row by its callers. A lap inside
 * another of the same row adds to `count` and `self`, but not again to the total.
 * `source` must outlive the result. Returns 0, or -ENOMEM with nothing to free. */
int tim_tree_fold(struct tim_tree *folded, const struct tim_tree *source, uint32_t levels);

#endif
