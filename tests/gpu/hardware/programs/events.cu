#include "known.cuh"

static void known_kernel()
{
    cudaEvent_t start, end;
    float ms;

    warm_up();
    CUDA(cudaEventCreate(&start));
    CUDA(cudaEventCreate(&end));
    CUDA(cudaEventRecord(start));
    spin<<<1, 1>>>(50000000);
    CUDA(cudaEventRecord(end));
    CUDA(cudaEventSynchronize(end));
    CUDA(cudaEventElapsedTime(&ms, start, end));
    printf("seconds=%.9f\n", ms / 1e3);
}

SCENARIO_MAIN(SCENARIO(known_kernel))
