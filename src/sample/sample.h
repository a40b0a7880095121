/* Taking a sample, and keeping the samples' total equal to the CPU clocks. */
#ifndef TIM_SAMPLE_SAMPLE_H
#define TIM_SAMPLE_SAMPLE_H

#include "sample/sampled_thread.h"

void tim_sample_handle_signal(int number, siginfo_t *info, void *context);

/* The process's CPU time counts from now. */
void tim_sample_open_accounts(void);
/* CPU time that is not the program's. */
void tim_sample_write_off(int64_t ns);
/* Charge what no sample has: of the calling thread, and of the whole process. */
void tim_sample_settle_thread(struct tim_sampled_thread *own);
void tim_sample_settle_process(void);

#endif
