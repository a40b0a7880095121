#include "cuda/cupti/counters/launch.h"

/* In a function that ends in _ptsz, stream 0 is the thread's own. */
/* clang-format off */
#define LAUNCHES(FUNCTION) \
    FUNCTION(cuLaunchKernel, given->hStream) \
    FUNCTION(cuLaunchKernelEx, given->config ? given->config->hStream : NULL) \
    FUNCTION(cuLaunchCooperativeKernel, given->hStream) \
    FUNCTION(cuGraphLaunch, given->hStream)

#define CASES(name, stream) \
    case CUPTI_DRIVER_TRACE_CBID_##name: \
    case CUPTI_DRIVER_TRACE_CBID_##name##_ptsz:

#define FIND_STREAM(name, stream) \
    CASES(name, stream) { \
        const name##_params *given = call->functionParams; \
        CUstream found = (stream); \
        return found || id == CUPTI_DRIVER_TRACE_CBID_##name ? found : CU_STREAM_PER_THREAD; \
    }
/* clang-format on */

bool tim_is_launch(CUpti_CallbackId id)
{
    switch (id) {
        LAUNCHES(CASES)
        return true;
    default:
        return false;
    }
}

CUstream tim_stream_of_launch(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    switch (id) {
        LAUNCHES(FIND_STREAM)
    default:
        return NULL;
    }
}

const char *tim_kernel_of_launch(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    switch (id) {
        CASES(cuGraphLaunch, NULL)
        return NULL;
    default:
        return call->symbolName ? call->symbolName : "(kernel)";
    }
}
