/* The functions that a process stopped measuring, and the rows that this leaves partial. */
#ifndef TIM_PROFILE_SWITCHED_OFF_H
#define TIM_PROFILE_SWITCHED_OFF_H

#include "base/map.h"
#include "profile/format.h"
#include "profile/tree.h"

struct tim_switched_off {
    const struct tim_label *function;
    uint32_t reason;    /* an enum tim_off_reason, or one that a later release added */
    uint32_t processes; /* in how many */
    int64_t after_ns;   /* since its process's start; the earliest, and `reason` is that one's */
    uint32_t last_process;
    struct tim_switched_off *next; /* of the same process */
};

typedef TIM_ARRAY(struct tim_switched_off) tim_switched_off_list;

/* Each function once, the earliest first. Returns 0 or -ENOMEM; free the list either way. */
int tim_switched_off_gather(const struct tim_profile *profile, tim_switched_off_list *list);

/* Sets `is_switched_off` and `is_partial` in the rows of a merged tree. False without memory. */
bool tim_switched_off_mark_rows(struct tim_tree *tree);

#endif
