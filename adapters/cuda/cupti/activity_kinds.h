/* What TIMEMORY_CUPTI_ACTIVITY_LEVEL and _KINDS ask for. */
#ifndef TIM_CUDA_CUPTI_ACTIVITY_KINDS_H
#define TIM_CUDA_CUPTI_ACTIVITY_KINDS_H

#include <stdbool.h>

#include <cupti.h>

enum tim_activity_group {
    TIM_KERNELS = 1 << 0,
    TIM_TRANSFERS = 1 << 1,
    TIM_HOST_CALLS = 1 << 2,
};

#define TIM_MOST_KINDS 10

/* Those of these groups, ended by 0. With `at_least`, a component that the user has named gets all
 * of its groups if the settings leave it nothing. */
void tim_activity_kinds(unsigned groups, bool at_least, CUpti_ActivityKind kinds[TIM_MOST_KINDS]);

#endif
