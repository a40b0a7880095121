#include <stdio.h>

#include "cuda/cupti/session.h"

static struct {
    TIM_POINTER_TO(cuptiGetResultString);
} cupti;
static struct tim_binding binding = {
    TIM_CUPTI,
    TIM_SYMBOLS(TIM_NEEDED(cupti, cuptiGetResultString)),
};

static const char *known_cause(CUptiResult result)
{
    switch (result) {
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
        return "another tool is using CUPTI, which serves one at a time; run without Nsight, "
               "cuda-gdb or the program's own profiler";
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
        return "no permission to read the GPU's counters; run as root, or load the driver with "
               "NVreg_RestrictProfilingToAdminUsers=0";
    case CUPTI_ERROR_HARDWARE_BUSY:
        return "another program is reading the GPU's counters; pause it, as with 'dcgmi profile "
               "--pause'";
    case CUPTI_ERROR_NOT_INITIALIZED:
        return "CUPTI cannot start; it needs a GPU, and a driver that is no older than itself";
    case CUPTI_ERROR_INVALID_DEVICE:
        return "CUPTI does not know this GPU; use a later CUDA toolkit";
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED:
        return "profiling is not enabled for this virtual GPU";
    case CUPTI_ERROR_CONFIDENTIAL_COMPUTING_NOT_SUPPORTED:
        return "CUPTI does not work under confidential computing";
    default:
        return NULL;
    }
}

const char *tim_cupti_explain(const char *function, CUptiResult result)
{
    if (result == CUPTI_SUCCESS || known_cause(result))
        return known_cause(result);
    const char *name;
    if (tim_bind(&binding) || cupti.cuptiGetResultString(result, &name) != CUPTI_SUCCESS)
        name = "an unknown error";
    char *text;
    return asprintf(&text, "%s failed with %s (%d)", function, name, (int) result) < 0
               ? "CUPTI failed"
               : text;
}
