/* Collects CUPTI's activity records, and the places of the calls that cause them.
 *
 * Records come late and in any order: on CUPTI's thread when a buffer is full, every second, and
 * before results are read. */
#ifndef TIM_CUDA_CUPTI_RECORDS_H
#define TIM_CUDA_CUPTI_RECORDS_H

#include "cuda/cupti/activity.h"

/* Once for each part, and not from inside a callback. Returns NULL, or a reason that lasts. While
 * the injection is ahead the part only waits, and a failure then becomes a notice. */
const char *tim_records_start(const struct tim_activity_part *part);
void tim_records_start_waiting(void);

#endif
