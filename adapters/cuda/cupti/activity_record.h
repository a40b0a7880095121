/* What cupti_activity and its companions take from a record. */
#ifndef TIM_CUDA_CUPTI_ACTIVITY_RECORD_H
#define TIM_CUDA_CUPTI_ACTIVITY_RECORD_H

#include "cuda/cupti/session.h"

struct tim_activity {
    const char *label; /* it lasts as long as the record's buffer */
    uint64_t start;    /* on CUPTI's clock; 0 if unknown */
    uint64_t end;
    uint64_t bytes;
    uint32_t correlation;
    uint32_t runtime_correlation; /* 0 unless a copy has one */
    uint32_t device;
    uint32_t stream;
};

/* Once, before the others. They run in CUPTI's callbacks, where waiting for the loader's lock could
 * block a library's constructor that calls CUDA. Returns NULL, or a reason that lasts. */
const char *tim_activity_set_up(void);

/* For the kinds of activity_kinds.c. */
struct tim_activity tim_activity_of(const CUpti_Activity *record);

/* Compares CUPTI's clock with the recorder's. One call at a time, as for the next. */
void tim_activity_set_clock(void);
uint64_t tim_activity_tick(uint64_t timestamp);

#endif
