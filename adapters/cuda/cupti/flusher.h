/* A thread that has a listener settle every second, so that a job which is watched or killed has
 * its records: CUPTI's own periodic flush returns only full buffers. It also stands in for a thread
 * that ends the process from where CUPTI cannot be called. */
#ifndef TIM_CUDA_CUPTI_FLUSHER_H
#define TIM_CUDA_CUPTI_FLUSHER_H

#include "cuda/cupti/session.h"

/* The first call starts the thread. Many wake it early, since CUPTI does not say how long it keeps
 * a full buffer, and the calls must still be known then. */
void tim_flusher_note_call(struct tim_cupti_listener *listener);

#endif
