/* Sampling a new thread from its first instruction. */
#ifndef TIM_SAMPLE_THREAD_START_H
#define TIM_SAMPLE_THREAD_START_H

void tim_thread_start_add_hooks(void);

#endif
