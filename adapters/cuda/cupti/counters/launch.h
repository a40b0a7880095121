/* The driver's functions that launch kernels, as CUPTI's callbacks show them. */
#ifndef TIM_CUDA_CUPTI_COUNTERS_LAUNCH_H
#define TIM_CUDA_CUPTI_COUNTERS_LAUNCH_H

#include <cupti.h>
#include <stdbool.h>

bool tim_is_launch(CUpti_CallbackId id);
CUstream tim_stream_of_launch(CUpti_CallbackId id, const CUpti_CallbackData *call);
/* NULL for a graph. */
const char *tim_kernel_of_launch(CUpti_CallbackId id, const CUpti_CallbackData *call);

#endif
