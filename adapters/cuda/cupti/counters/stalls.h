/* The values of cupti_pcsampling: all samples, those of each chosen reason, the rest, and those
 * that were dropped. They are fixed before the program has a GPU to ask. */
#ifndef TIM_CUDA_CUPTI_COUNTERS_STALLS_H
#define TIM_CUDA_CUPTI_COUNTERS_STALLS_H

#include "common/adapter.h"

struct tim_stall {
    bool is_sample; /* false for a total, or a part of another reason */
    unsigned value; /* 0 if it has none */
};

/* Sets the component's values. The last is that of the dropped samples. */
void tim_stalls_choose(struct timemory_component *component);
/* By CUPTI's name. */
struct tim_stall tim_stall_named(const char *name);

#endif
