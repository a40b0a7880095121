// Ranges in both directions, and allocations of known sizes.
#include <nvtx3/nvToolsExt.h>

#include "known.cuh"

#define MIB ((size_t) 1 << 20)

static void ranges()
{
    warm_up();
    for (int i = 0; i < 3; i++) {
        nvtxRangePushA("step");
        spin<<<1, 1>>>(2000000);
        nvtxRangePop();
    }
    CUDA(cudaDeviceSynchronize());
}

static void marker()
{
    cudaStream_t streams[2];
    cudaEvent_t done;
    warm_up();
    CUDA(cudaStreamCreate(&streams[0]));
    CUDA(cudaStreamCreateWithFlags(&streams[1], cudaStreamNonBlocking));
    CUDA(cudaEventCreate(&done));
    timemory_push_region("launch");
    spin<<<1, 1, 0, streams[0]>>>(300000000);
    CUDA(cudaEventRecord(done, streams[0]));
    timemory_pop_region("launch");
    printf("waited=%d\n", cudaEventQuery(done) == cudaSuccess);
    CUDA(cudaDeviceSynchronize());

    for (cudaStream_t stream : streams) {
        cudaGraph_t graph;
        CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        timemory_push_region("captured");
        spin<<<1, 1, 0, stream>>>(1000);
        timemory_pop_region("captured");
        CUDA(cudaStreamEndCapture(stream, &graph));
    }
}

static void memory()
{
    void *mesh, *leak, *pooled, *managed, *pinned;
    warm_up();
    nvtxRangePushA("setup");
    CUDA(cudaMalloc(&mesh, 64 * MIB));
    CUDA(cudaMalloc(&leak, 2 * MIB));
    CUDA(cudaMallocHost(&pinned, 4 * MIB));
    nvtxRangePop();
    for (int i = 0; i < 3; i++) {
        nvtxRangePushA("step");
        CUDA(cudaMallocAsync(&pooled, 8 * MIB, 0));
        CUDA(cudaFreeAsync(pooled, 0));
        nvtxRangePop();
    }
    nvtxRangePushA("finish");
    CUDA(cudaFree(mesh));
    CUDA(cudaMallocManaged(&managed, 16 * MIB));
    CUDA(cudaFree(managed));
    nvtxRangePop();
}

SCENARIO_MAIN(SCENARIO(ranges), SCENARIO(marker), SCENARIO(memory))
