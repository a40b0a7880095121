// Two streams take turns to copy and to compute, and cuda_event times both without waiting for
// them.
//     nvcc -cudart shared streams.cu -o streams -ltimemory && ./streams
#include <stdio.h>
#include <stdlib.h>

#include <timemory/timemory.h>

enum {
    COUNT = 1 << 20,
    THREADS = 256,
    ROUNDS = 10
};

__global__ void iterate(float *values, int steps)
{
    float *value = &values[blockIdx.x * blockDim.x + threadIdx.x];
    float x = *value;
    for (int step = 0; step < steps; step++)
        x = 3.7f * x * (1 - x);
    *value = x;
}

static void check(cudaError_t error)
{
    if (error != cudaSuccess) {
        fprintf(stderr, "streams: %s\n", cudaGetErrorString(error));
        exit(1);
    }
}

static void begin_on(cudaStream_t stream, timemory_bundle *bundle, const char *label)
{
    static timemory_bundle_type timers = TIMEMORY_BUNDLE_TYPE("wall_clock, cuda_event");

    timemory_argument where = timemory_stream(stream);
    timemory_bundle_init(bundle, &timers, label);
    timemory_bundle_apply(bundle, TIMEMORY_START, &where, 1);
}

int main()
{
    const size_t size = COUNT * sizeof(float);
    cudaStream_t streams[2];
    float *on_device[2], *on_host;

    check(cudaMallocHost(&on_host, size));
    for (int i = 0; i < COUNT; i++)
        on_host[i] = (i + 0.5f) / COUNT;
    for (int i = 0; i < 2; i++) {
        check(cudaStreamCreate(&streams[i]));
        check(cudaMalloc(&on_device[i], size));
    }

    for (int round = 0; round < ROUNDS; round++) {
        cudaStream_t stream = streams[round % 2];
        float *values = on_device[round % 2];
        timemory_bundle bundle;

        begin_on(stream, &bundle, "copy");
        check(cudaMemcpyAsync(values, on_host, size, cudaMemcpyHostToDevice, stream));
        timemory_bundle_end(&bundle);

        begin_on(stream, &bundle, "iterate");
        iterate<<<COUNT / THREADS, THREADS, 0, stream>>>(values, 10000);
        timemory_bundle_end(&bundle);
        check(cudaGetLastError());
    }
    check(cudaDeviceSynchronize());
}
