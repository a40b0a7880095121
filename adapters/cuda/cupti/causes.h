/* Which call has which correlation id, in bounded memory. No call says when its last record has
 * come, and many get none, so the oldest are forgotten. Any thread. */
#ifndef TIM_CUDA_CUPTI_CAUSES_H
#define TIM_CUDA_CUPTI_CAUSES_H

#include "common/adapter.h"

struct tim_call_site {
    uint64_t number : 55;     /* ours: the id, as if it never wrapped around */
    uint64_t parts : 8;       /* a bit for each that measures the call; without any, no origin */
    uint64_t awaits_work : 1; /* it may have started work on a device that has had no record yet */
    struct timemory_origin origin;
};

void tim_causes_add(uint32_t correlation, struct tim_call_site call);
/* For a record, which `is_work` if it is a device's. If the id is unknown, as 0 always is, the
 * result is false and the call is one at the top of a thread's tree, for all parts that have ever
 * measured. */
bool tim_causes_find(uint32_t correlation, bool is_work, struct tim_call_site *call);

#endif
