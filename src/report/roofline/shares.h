/* What each process did in each region, lined up over several components and profiles. */
#ifndef TIM_REPORT_ROOFLINE_SHARES_H
#define TIM_REPORT_ROOFLINE_SHARES_H

#include "base/map.h"
#include "report/roofline/roofline.h"

enum tim_share_part {
    TIM_SHARE_TIME, /* is added first, and says which regions there are */
    TIM_SHARE_CPU,
    TIM_SHARE_OPERATIONS,
    TIM_SHARE_BYTES,
};

struct tim_share {
    uint32_t row;
    const struct tim_process *process;
    double slowest_ns; /* the largest total of one thread */
    double summed_ns;
    double cpu_ns; /* of the whole process, during the laps */
    double operations;
    double bytes;
    uint32_t timed_threads;
    uint32_t working_threads;
    bool has_operations;
    bool has_bytes;
    bool is_on_main_thread; /* no other thread timed it */
    bool is_open;
};

struct tim_shares {
    struct tim_roofline *roofline; /* gets the paths */
    TIM_ARRAY(struct tim_share) all;
    struct tim_map rows;   /* by parent and label */
    struct tim_map places; /* by row and process */
    /* The latest tree, which the next value may need too. */
    const struct timemory_component *merged;
    struct tim_profile joined;
    struct tim_tree tree;
};

/* NULL if the profile has no component of that name with such a value. A NULL value is the first.
 */
const struct timemory_component *tim_shares_find_value(const struct tim_profile *profile,
                                                       const char *component, const char *value,
                                                       uint32_t *index);
/* Adds nothing if the profile lacks the value. Returns 0 or -ENOMEM. */
int tim_shares_add(struct tim_shares *shares, const struct tim_profile *profile,
                   const char *component, const char *value, enum tim_share_part part);
void tim_shares_free(struct tim_shares *shares);

#endif
