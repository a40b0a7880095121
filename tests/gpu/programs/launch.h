/* Launches on the simulated GPU, from C. */
#ifndef TESTS_LAUNCH_H
#define TESTS_LAUNCH_H

#include <cuda_runtime_api.h>

#include "gpu.h"
#include "scenario.h"

#define MS 1000000ULL

/* `name` must last. With "spin" in it, the kernel takes `ns`. */
static inline void launch(const char *name, uint64_t ns, cudaStream_t stream)
{
    struct CUfunc_st function = { name };
    void *arguments[] = { &ns };
    if (!sim_current_context())
        CHECK(cudaFree(NULL) == cudaSuccess);
    CHECK(cuLaunchKernel(&function, 1, 1, 1, 1, 1, 1, 0, stream, arguments, NULL) == CUDA_SUCCESS);
}

#endif
