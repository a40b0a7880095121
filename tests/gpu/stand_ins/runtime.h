/* For the files that define functions of the runtime. */
#ifndef SIM_RUNTIME_H
#define SIM_RUNTIME_H

#include <cuda_runtime_api.h>

#include "calls.h"

/* Makes the primary context of the thread's device current, unless another is. */
CUresult sim_runtime_start(void);
/* Keeps a failure for cudaGetLastError. The driver's and the runtime's numbers agree. */
cudaError_t sim_runtime_result(int result);

#define RUNTIME_AS(name, version, type, kernel, result, ...)                                      \
    sim_runtime_result(SIM_CALL(CUPTI_CB_DOMAIN_RUNTIME_API,                                      \
                                CUPTI_RUNTIME_TRACE_CBID_##name##_##version, #name, type, kernel, \
                                result, __VA_ARGS__))
#define STARTED(result) (sim_runtime_start() ?: (result))
#define RUNTIME(name, version, result, ...) \
    RUNTIME_AS(name, version, name##_##version##_params, NULL, STARTED(result), __VA_ARGS__)

#endif
