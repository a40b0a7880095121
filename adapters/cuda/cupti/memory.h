#ifndef TIM_CUDA_CUPTI_MEMORY_H
#define TIM_CUDA_CUPTI_MEMORY_H

/* Starts cuda_memory if that is waiting; see injection.h. Returns NULL, or a reason that lasts. */
const char *tim_cuda_memory_start(void);

#endif
