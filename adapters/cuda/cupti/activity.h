/* cupti_activity, with cupti_bytes and cupti_api for what must not be added to its times. */
#ifndef TIM_CUDA_CUPTI_ACTIVITY_H
#define TIM_CUDA_CUPTI_ACTIVITY_H

#include "common/adapter.h"
#include "cuda/cupti/activity_kinds.h"

enum {
    TIM_PART_TIMES,
    TIM_PART_BYTES,
    TIM_PART_CALLS,
    TIM_PARTS
};

struct tim_activity_part {
    int number;
    const struct timemory_component *component; /* as registered */
    CUpti_ActivityKind kinds[TIM_MOST_KINDS];
};

/* Whether TIMEMORY_GPU is on, or any thread is in a region that has one of them. */
bool tim_activity_is_wanted(void);

#endif
