// A kernel of known length, and what else the programs of the checks share.
#ifndef TESTS_KNOWN_CUH
#define TESTS_KNOWN_CUH

#include <stdint.h>

#include "../../../scenario.h"

#define CUDA(call)                                                        \
    do {                                                                  \
        cudaError_t error_ = (call);                                      \
        if (error_ != cudaSuccess) {                                      \
            fprintf(stderr, "%s:%d: %s: %s\n", __FILE__, __LINE__, #call, \
                    cudaGetErrorName(error_));                            \
            _exit(99);                                                    \
        }                                                                 \
    } while (0)

// The device's timer may move in steps of a microsecond.
__global__ void spin(uint64_t ns)
{
    uint64_t start, now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    do
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    while (now - start < ns);
}

// Makes the context and loads the kernel, which would otherwise fall into the first measurement.
static inline void warm_up()
{
    spin<<<1, 1>>>(1000000);
    CUDA(cudaGetLastError());
    CUDA(cudaDeviceSynchronize());
}

static inline double host_seconds()
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + 1e-9 * now.tv_nsec;
}

#endif
