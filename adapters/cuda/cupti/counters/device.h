/* What CUPTI knows of a device, once CUDA has been initialized. A text is the cause of a failure.
 */
#ifndef TIM_CUDA_CUPTI_COUNTERS_DEVICE_H
#define TIM_CUDA_CUPTI_COUNTERS_DEVICE_H

#include <cupti_profiler_target.h>

CUdevice tim_device_chosen(void);
/* Comes first, since it initializes CUPTI's profilers. */
const char *tim_device_obstacle(CUdevice device, CUpti_Profiler_API kind);
const char *tim_device_chip(CUdevice device, const char **name);
/* Not while a profiler is open on the device. The caller frees the image in either case. */
const char *tim_device_availability(CUcontext context, uint8_t **image);

#endif
