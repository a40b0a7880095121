#ifndef TIM_CUDA_CUPTI_ACTIVITY_H
#define TIM_CUDA_CUPTI_ACTIVITY_H

#include <stdbool.h>

/* Whether TIMEMORY_GPU is on, or any thread is in a region that has cupti_activity. */
bool tim_activity_is_wanted(void);

#endif
