/* A program may end a context unseen, and giving the driver its handle afterwards is undefined,
 * even to ask for its id. So these find out by other ways whether a handle may still be used. */
#ifndef TIM_CUDA_CONTEXT_H
#define TIM_CUDA_CONTEXT_H

#include "common/event_calls.h"
#include "cuda/driver.h"

/* Before the others. Returns NULL or a reason. */
const char *tim_cuda_context_bind(void);

/* `handle` is known to be alive, or NULL for the current context. */
CUresult tim_cuda_context_identify(CUcontext handle, struct tim_gpu_context *context);
bool tim_cuda_context_exists(struct tim_gpu_context context);
bool tim_cuda_has_primary_context(CUdevice device);

#endif
