/* Turns records into laps, at the places of the calls that caused them. One call at a time. */
#ifndef TIM_CUDA_CUPTI_ACTIVITY_LAPS_H
#define TIM_CUDA_CUPTI_ACTIVITY_LAPS_H

#include "cuda/cupti/activity.h"

void tim_activity_read(const struct tim_activity_part *part, const CUpti_Activity *record);
void tim_activity_count_dropped(const struct tim_activity_part *part, size_t count);
/* Before the records that have been read are gone. */
void tim_activity_end_batch(void);

#endif
