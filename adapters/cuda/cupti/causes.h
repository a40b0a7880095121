/* Which call has which correlation id, in bounded memory. No call says when its last record has
 * come, and many get none, so the oldest are forgotten. Any thread. */
#ifndef TIM_CUDA_CUPTI_CAUSES_H
#define TIM_CUDA_CUPTI_CAUSES_H

#include "common/adapter.h"

struct tim_call_site {
    uint32_t correlation;
    uint8_t readers; /* a bit for each that measures the call; without any there is no origin */
    bool has_record;
    struct timemory_origin origin;
};

void tim_causes_add(const struct tim_call_site *call);
/* If the id is unknown, the result is false and the call is one at the top of a thread's tree, for
 * all readers that have ever measured. */
bool tim_causes_find(uint32_t correlation, struct tim_call_site *call);

#endif
