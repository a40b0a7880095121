// Kernels with known operations and bytes. stand_ins/kernels_counted.c simulates them.
#include <cuda_fp16.h>

#include "known.cuh"

constexpr int BLOCKS = 2048, THREADS = 256;
constexpr uint64_t ROUNDS = 4096;

// Exactly one FMA a round, whose operands the compiler cannot know.
__global__ void counted_doubles(uint64_t rounds, double factor, double *out)
{
    double x = factor;
#pragma unroll 16
    for (int i = 0; i < (int) rounds; i++)
        x = fma(x, factor, factor);
    out[threadIdx.x] = x;
}

__global__ void counted_singles(uint64_t rounds, float factor, float *out)
{
    float x = factor;
#pragma unroll 16
    for (int i = 0; i < (int) rounds; i++)
        x = fmaf(x, factor, factor);
    out[threadIdx.x] = x;
}

__global__ void counted_halves(uint64_t rounds, const __half2 *in, __half2 *out)
{
    __half2 factor = *in, x = factor;
#pragma unroll 16
    for (int i = 0; i < (int) rounds; i++)
        x = __hfma2(x, factor, factor);
    out[threadIdx.x + 1] = x;
}

__global__ void counted_copy(uint64_t bytes, const uint4 *from, uint4 *to)
{
    for (uint64_t i = blockIdx.x * THREADS + threadIdx.x; i < bytes / 16; i += BLOCKS * THREADS)
        to[i] = from[i];
}

__global__ void increment(int *count)
{
    ++*count;
}

static void *scratch, *from, *to;
static uint64_t bytes;

static void doubles()
{
    counted_doubles<<<BLOCKS, THREADS>>>(ROUNDS, 0.5, (double *) scratch);
}

static void singles()
{
    counted_singles<<<BLOCKS, THREADS>>>(ROUNDS, 0.5, (float *) scratch);
}

static void halves()
{
    counted_halves<<<BLOCKS, THREADS>>>(ROUNDS, (__half2 *) scratch, (__half2 *) scratch);
}

static void copy()
{
    counted_copy<<<BLOCKS, THREADS>>>(bytes, (uint4 *) from, (uint4 *) to);
}

// Launches twice without waiting, and prints the time of that.
static void measure(const char *name, void (*launch)(), double operations, double moved)
{
    cudaEvent_t start, end;
    float ms;

    CUDA(cudaEventCreate(&start));
    CUDA(cudaEventCreate(&end));
    launch(); // outside any region; it also hides the next launch's latency from the events
    CUDA(cudaEventRecord(start));
    timemory_push_region(name);
    launch();
    launch();
    timemory_declare_work(2 * operations, 2 * moved);
    timemory_pop_region(name);
    CUDA(cudaEventRecord(end));
    CUDA(cudaGetLastError());
    CUDA(cudaEventSynchronize(end));
    CUDA(cudaEventElapsedTime(&ms, start, end));
    printf("%s_seconds=%.9f\n%s_operations=%.0f\n", name, ms / 1e3, name, 2 * operations);
}

static void known_work()
{
    int cache;
    double fmas = 1.0 * BLOCKS * THREADS * ROUNDS;

    timemory_push_region("setup"); // modules that are loaded earlier have no source lines
    timemory_pop_region("setup");
    warm_up();
    CUDA(cudaDeviceGetAttribute(&cache, cudaDevAttrL2CacheSize, 0));
    bytes = 12ULL * cache;
    CUDA(cudaMalloc(&scratch, 4096));
    CUDA(cudaMalloc(&from, bytes));
    CUDA(cudaMalloc(&to, bytes));
    CUDA(cudaMemset(scratch, 0, 4096));
    measure("doubles", doubles, 2 * fmas, 2048);
    measure("singles", singles, 2 * fmas, 1024);
    measure("halves", halves, 4 * fmas, 1024);
    measure("copy", copy, 0, 2.0 * bytes);
    printf("copy_bytes=%.0f\n", 4.0 * bytes);
}

// Prints what the replayed kernels have left in memory.
static void many_launches()
{
    int *count, total;
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;

    CUDA(cudaMalloc(&count, sizeof *count));
    CUDA(cudaMemset(count, 0, sizeof *count));
    CUDA(cudaStreamCreate(&stream));
    timemory_push_region("loop");
    for (int i = 0; i < 100; i++)
        increment<<<1, 1, 0, stream>>>(count);
    timemory_pop_region("loop");
    timemory_push_region("graph");
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int i = 0; i < 20; i++)
        increment<<<1, 1, 0, stream>>>(count);
    CUDA(cudaStreamEndCapture(stream, &graph));
    CUDA(cudaGraphInstantiate(&executable, graph, 0));
    CUDA(cudaGraphLaunch(executable, stream));
    timemory_pop_region("graph");
    CUDA(cudaStreamSynchronize(stream));
    CUDA(cudaMemcpy(&total, count, sizeof total, cudaMemcpyDeviceToHost));
    printf("total=%d\n", total);
    CUDA(cudaDeviceReset());
}

SCENARIO_MAIN(SCENARIO(known_work), SCENARIO(many_launches))
