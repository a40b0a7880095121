// What the device says of itself, and what CUDA's own copy reaches.
#include "known.cuh"

static void print_attribute(const char *name, cudaDeviceAttr attribute)
{
    int value;
    CUDA(cudaDeviceGetAttribute(&value, attribute, 0));
    printf("%s=%d\n", name, value);
}

static void describe()
{
    print_attribute("major", cudaDevAttrComputeCapabilityMajor);
    print_attribute("minor", cudaDevAttrComputeCapabilityMinor);
    print_attribute("multiprocessors", cudaDevAttrMultiProcessorCount);
    print_attribute("kilohertz", cudaDevAttrClockRate);
    print_attribute("memory_kilohertz", cudaDevAttrMemoryClockRate);
    print_attribute("bus_bits", cudaDevAttrGlobalMemoryBusWidth);
    print_attribute("double_ratio", cudaDevAttrSingleToDoublePrecisionPerfRatio);

    size_t unused, total;
    CUDA(cudaMemGetInfo(&unused, &total));
    size_t bytes = total / 64;
    char *from, *to;
    cudaEvent_t start, end;
    float ms;
    CUDA(cudaMalloc(&from, bytes));
    CUDA(cudaMalloc(&to, bytes));
    CUDA(cudaEventCreate(&start));
    CUDA(cudaEventCreate(&end));
    for (int i = 0; i < 5; i++) {
        if (i == 1)
            CUDA(cudaEventRecord(start));
        CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice));
    }
    CUDA(cudaEventRecord(end));
    CUDA(cudaEventSynchronize(end));
    CUDA(cudaEventElapsedTime(&ms, start, end));
    printf("copy_rate=%.0f\n", 4 * 2.0 * bytes / (ms / 1e3));
}

SCENARIO_MAIN(SCENARIO(describe))
