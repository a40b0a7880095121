/* A thread that has a listener settle every second, so that a job which is watched or killed has
 * its records: CUPTI's own periodic flush returns only full buffers. It also stands in for a thread
 * that ends the process from where CUPTI cannot be called. */
#ifndef TIM_CUDA_CUPTI_FLUSHER_H
#define TIM_CUDA_CUPTI_FLUSHER_H

#include "cuda/cupti/session.h"

/* Only the first call counts. */
void tim_flusher_start(struct tim_cupti_listener *listener);

#endif
