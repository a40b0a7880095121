/* Whose rows are whose, in a tree that keeps threads, processes or ranks apart. */
#ifndef TIM_REPORT_FORMATS_OWNERS_H
#define TIM_REPORT_FORMATS_OWNERS_H

#include "profile/tree.h"

/* What the tree's grouping does not keep apart is 0. */
struct tim_owner {
    int32_t rank;     /* also 0 outside a parallel launch */
    uint32_t process; /* index into the profile's processes */
    int32_t pid;
    uint32_t thread;
};

struct tim_owner tim_row_owner(const struct tim_tree *tree, uint32_t row);

/* Whether tables of data give each row's rank: by rank, or if several are kept apart anyway. */
bool tim_rows_have_ranks(const struct tim_profile *profile, enum tim_grouping grouping);
uint32_t tim_row_rank(const struct tim_tree *tree, uint32_t row);

#define TIM_OWNER_NAME_SIZE 64

/* As in "rank-3" or "pid-4711-thread-2"; empty if all are merged. Returns `name`. */
const char *tim_owner_name(const struct tim_tree *tree, uint32_t row,
                           char name[TIM_OWNER_NAME_SIZE]);

/* Reorders siblings so that the rows of one region follow each other by owner, where they can be
 * compared, instead of in the order in which the owners raced to it. Returns 0 or -ENOMEM. */
int tim_gather_owners(struct tim_tree *tree);

#endif
