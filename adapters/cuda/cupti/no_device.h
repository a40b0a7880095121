/* CUPTI starts without a GPU, and only cuInit, which is the program's to call, finds that there is
 * none. So that notice comes at the end. */
#ifndef TIM_CUDA_CUPTI_NO_DEVICE_H
#define TIM_CUDA_CUPTI_NO_DEVICE_H

#include "common/adapter.h"

/* The notice names the first. */
void tim_no_device_watch(const struct timemory_component *component);
/* There has been another notice, or CUDA has been seen to work. */
void tim_no_device_forget(void);
/* NULL, or the reason. It initializes CUDA, so it is only for the `timemory` command. */
const char *tim_no_device_probe(void);

#endif
