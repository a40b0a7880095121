/* The merge's part for a component with TIM_SUMS_UPWARDS: a row includes the laps of all below. */
#ifndef TIM_PROFILE_UPWARDS_H
#define TIM_PROFILE_UPWARDS_H

#include "profile/totals.h"

/* Whether laps of this name are frees, or Kokkos's copies. No other row includes them, so that a
 * region's total is what it allocated. */
bool tim_upwards_is_free(const struct tim_tree *tree, const struct tim_label *label);

/* The row whose sums include this one's; 0 if there is none. */
uint32_t tim_upwards_parent(const struct tim_tree *tree, uint32_t row);

/* Passes the latest thread's sums up. `first` begins the list, through `next_reached`, of the rows
 * that this thread has reached, with children before their parents. */
void tim_upwards_end_thread(const struct tim_tree *tree, uint32_t first);
/* Passes the laps up, once all nodes have been added. */
void tim_upwards_finish(struct tim_tree *tree);

/* Gives the rows above their share of the points. False without memory. */
bool tim_upwards_copy_points(const struct tim_tree *tree);

#endif
