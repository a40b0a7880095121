/* CUPTI's range profiler, with a range for each kernel, which is replayed as often as its metrics
 * need. Several components share it. */
#ifndef TIM_CUDA_CUPTI_COUNTERS_RANGES_H
#define TIM_CUDA_CUPTI_COUNTERS_RANGES_H

#include "cuda/cupti/counters/profiler.h"
#include "cuda/cupti/counters/values.h"

struct tim_range_user {
    struct tim_profiler_user user;
    struct tim_gpu_values values;
};

/* For `prepare`, before and after it has added the values. NULL, or why it cannot measure. */
const char *tim_ranges_prepare(struct timemory_component *component);
const char *tim_ranges_join(struct timemory_component *component);

#endif
