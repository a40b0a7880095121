/* Adds up samples by kernel and line, so that each row gets one lap. */
#ifndef TIM_CUDA_CUPTI_COUNTERS_TALLY_H
#define TIM_CUDA_CUPTI_COUNTERS_TALLY_H

#include "common/adapter.h"

struct tim_tally {
    const struct timemory_component *component;
    struct timemory_origin origin;
    void *rows;
};

/* `kernel` is copied; `line` lasts, and may be NULL. False without memory. */
bool tim_tally_add(struct tim_tally *tally, const char *kernel, const char *line,
                   const union timemory_number *values);
/* Leaves it empty. */
void tim_tally_charge(struct tim_tally *tally);

#endif
