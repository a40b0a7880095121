// Known work for cupti_activity. nvcc links the runtime statically, as for most programs.
#include <dlfcn.h>
#include <math.h>
#include <pthread.h>

#include <initializer_list>

#include "known.cuh"

struct Region {
    const char *label;
    explicit Region(const char *text) : label(text)
    {
        timemory_push_region(label);
    }
    ~Region()
    {
        timemory_pop_region(label);
    }
};

static cudaStream_t new_stream()
{
    cudaStream_t stream;
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

// A kernel ahead keeps the device busy, so that no launch's latency lies between the events.
static void time_kernel(const char *label, uint64_t ns)
{
    cudaEvent_t start, end;
    CUDA(cudaEventCreate(&start));
    CUDA(cudaEventCreate(&end));
    double seconds = 0;
    for (int i = 0; i < 10; i++) {
        float ms;
        spin<<<1, 1>>>(2000000);
        CUDA(cudaEventRecord(start));
        {
            Region region(label);
            spin<<<1, 1>>>(ns);
        }
        CUDA(cudaEventRecord(end));
        CUDA(cudaEventSynchronize(end));
        CUDA(cudaEventElapsedTime(&ms, start, end));
        seconds += ms / 1e3;
    }
    printf("%s=%.9f\n", label, seconds);
}

static void times()
{
    warm_up();
    time_kernel("brief", 1200000);
    time_kernel("medium", 5000000);
    time_kernel("lengthy", 50000000);
}

static void *launch_many(void *device)
{
    CUDA(cudaSetDevice((int) (intptr_t) device));
    cudaStream_t stream = new_stream();
    for (int i = 0; i < 3000; i++) {
        Region region(i % 3 ? "often" : "seldom");
        spin<<<1, 1, 0, stream>>>(1000);
    }
    CUDA(cudaStreamSynchronize(stream));
    return NULL;
}

static void threads()
{
    int devices;
    pthread_t workers[4];
    CUDA(cudaGetDeviceCount(&devices));
    Region region("all");
    for (intptr_t i = 0; i < 4; i++)
        CHECK(pthread_create(&workers[i], NULL, launch_many, (void *) (i % devices)) == 0);
    for (pthread_t worker : workers)
        pthread_join(worker, NULL);
}

static void transfers()
{
    char *host, *device;
    CUDA(cudaMallocHost((void **) &host, 4000000));
    CUDA(cudaMalloc((void **) &device, 8000000));
    Region region("move");
    CUDA(cudaMemcpy(device, host, 4000000, cudaMemcpyHostToDevice));
    CUDA(cudaMemcpyAsync(device + 4000000, device, 3000000, cudaMemcpyDeviceToDevice));
    CUDA(cudaMemcpyAsync(host, device, 2000000, cudaMemcpyDeviceToHost));
    CUDA(cudaMemsetAsync(device, 1, 1000000));
    CUDA(cudaDeviceSynchronize());
}

static void graphs()
{
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    warm_up();
    cudaStream_t stream = new_stream();
    {
        Region region("capture");
        CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        for (int i = 0; i < 5; i++)
            spin<<<1, 1, 0, stream>>>(2000000);
        if (scenario_arguments[0])
            nap_ms(1500); // the periodic flush must not break a capture
        CUDA(cudaStreamEndCapture(stream, &graph));
    }
    CUDA(cudaGraphInstantiate(&executable, graph, 0));
    for (int i = 0; i < 4; i++) {
        Region region(i ? "again" : "first");
        CUDA(cudaGraphLaunch(executable, stream));
    }
    CUDA(cudaStreamSynchronize(stream));
}

static void streams()
{
    warm_up();
    cudaStream_t both[] = { new_stream(), new_stream() };
    Region region("both");
    double start = host_seconds();
    for (cudaStream_t stream : both)
        spin<<<1, 1, 0, stream>>>(100000000);
    printf("launching=%.9f\n", host_seconds() - start);
    CUDA(cudaDeviceSynchronize());
}

static void one_kernel()
{
    Region region("work");
    warm_up();
}

static void resets()
{
    one_kernel();
    CUDA(cudaDeviceReset());
    one_kernel();
}

static void ends_abruptly()
{
    one_kernel();
    _exit(0);
}

static void without_device()
{
    int devices;
    Region region("work");
    CHECK(cudaGetDeviceCount(&devices) != cudaSuccess);
}

static void ignore(void *, int, uint32_t, const void *)
{
}

static void subscribe()
{
    void *library = dlopen("libcupti.so", RTLD_NOW), *subscriber;
    CHECK(library);
    auto function = (int (*)(void **, decltype(ignore), void *)) dlsym(library, "cuptiSubscribe");
    CHECK(function(&subscriber, ignore, NULL) == 0);
}

static void subscribes_first()
{
    subscribe();
    one_kernel();
}

static void subscribes_later()
{
    one_kernel();
    subscribe();
    one_kernel();
}

// The best of several rounds of 100 microsecond kernels: queued, and each waited for.
static void overhead()
{
    int launches = atoi(scenario_arguments[0]);
    warm_up();
    for (bool waits : { false, true }) {
        double best = 1e9;
        for (int round = 0; round < 5; round++) {
            double start = host_seconds();
            for (int i = 0; i < launches; i++) {
                Region region("step");
                spin<<<1, 1>>>(100000);
                if (waits)
                    CUDA(cudaDeviceSynchronize());
            }
            CUDA(cudaDeviceSynchronize());
            best = fmin(best, (host_seconds() - start) / launches);
        }
        printf("%s=%.12f\n", waits ? "awaited" : "queued", best);
    }
}

SCENARIO_MAIN(SCENARIO(times), SCENARIO(threads), SCENARIO(transfers), SCENARIO(graphs),
              SCENARIO(streams), SCENARIO(one_kernel), SCENARIO(resets), SCENARIO(ends_abruptly),
              SCENARIO(without_device), SCENARIO(subscribes_first), SCENARIO(subscribes_later),
              SCENARIO(overhead))
