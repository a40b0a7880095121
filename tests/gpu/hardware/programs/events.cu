#include <cuda.h>
#include <dlfcn.h>
#include <sys/wait.h>

#include "known.cuh"

static const uint64_t MS = 1000000;

static void region(const char *name, uint64_t ns, cudaStream_t stream = 0)
{
    timemory_push_region(name);
    spin<<<1, 1, 0, stream>>>(ns);
    timemory_pop_region(name);
}

static cudaStream_t new_stream(unsigned flags)
{
    cudaStream_t stream;
    CUDA(cudaStreamCreateWithFlags(&stream, flags));
    return stream;
}

// Keeps the stream busy while the host queues what follows, so that no launch is late.
static void head_start(cudaStream_t stream = 0)
{
    spin<<<1, 1, 0, stream>>>(300 * MS);
}

static void known_kernel()
{
    cudaEvent_t start, end;
    float ms;

    warm_up();
    CUDA(cudaEventCreate(&start));
    CUDA(cudaEventCreate(&end));
    head_start();
    timemory_push_region("long");
    CUDA(cudaEventRecord(start));
    spin<<<1, 1>>>(50 * MS);
    CUDA(cudaEventRecord(end));
    timemory_pop_region("long");
    for (int i = 0; i < 50; i++)
        region("short", 2 * MS);
    printf("has_waited=%d\n", cudaEventQuery(end) != cudaErrorNotReady);
    CUDA(cudaEventSynchronize(end));
    CUDA(cudaEventElapsedTime(&ms, start, end));
    printf("seconds=%.9f\n", ms / 1e3);
}

static void marks()
{
    warm_up();
    cudaStream_t streams[] = { new_stream(cudaStreamNonBlocking), cudaStreamPerThread };
    timemory_bundle bundle;

    timemory_bundle_begin(&bundle, NULL, "marked");
    for (cudaStream_t stream : streams) {
        timemory_argument where = timemory_stream(stream);
        head_start(stream);
        timemory_bundle_apply(&bundle, TIMEMORY_MARK_BEGIN, &where, 1);
        spin<<<1, 1, 0, stream>>>(20 * MS);
        timemory_bundle_apply(&bundle, TIMEMORY_MARK_END, &where, 1);
    }
    timemory_bundle_stop(&bundle);
    printf("seconds=%.9f\n", timemory_bundle_get(&bundle, "cuda_event", 0));
    timemory_bundle_destroy(&bundle);
}

static void capture()
{
    warm_up();
    cudaStream_t blocking = new_stream(0), apart = new_stream(cudaStreamNonBlocking);
    cudaGraph_t graph;
    cudaGraphExec_t executable;

    region("before", 20 * MS);
    // During the second capture events are recorded and read.
    cudaStream_t streams[] = { blocking, apart };
    for (cudaStream_t stream : streams) {
        CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        region(stream == blocking ? "blocking" : "apart", 20 * MS, stream);
        CUDA(cudaStreamEndCapture(stream, &graph));
    }
    CUDA(cudaGraphInstantiate(&executable, graph, 0));
    CUDA(cudaGraphLaunch(executable, blocking));
    head_start();
    timemory_push_region("graph");
    CUDA(cudaGraphLaunch(executable, blocking));
    timemory_pop_region("graph");
    CUDA(cudaDeviceSynchronize());
}

static void whole_life()
{
    laps("before CUDA", 1);
    timemory_push_region("main");
    warm_up();
    head_start();
    CHECK(cudaSetDevice(9999) == cudaErrorInvalidDevice);
    region("step", 20 * MS);
    CHECK(cudaGetLastError() == cudaErrorInvalidDevice);
    timemory_pop_region("main");

    int status;
    if (fork() == 0) {
        laps("child", 1);
        _exit(0);
    }
    CHECK(wait(&status) > 0 && status == 0);
    head_start();
    region("running at exit", 20 * MS);
}

static void reset()
{
    for (int i = 0; i < 2; i++) {
        warm_up();
        head_start();
        region(i ? "after" : "before", 20 * MS);
        if (i == 0)
            CUDA(cudaDeviceReset());
    }
}

// Neither context is current when its lap is read, and the first has ended unseen.
static void own_contexts()
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    auto init = (decltype(&cuInit)) dlsym(driver, "cuInit");
    auto create = (CUresult(*)(CUcontext *, void *, unsigned, int)) dlsym(driver, "cuCtxCreate_v4");
    auto pop = (decltype(&cuCtxPopCurrent)) dlsym(driver, "cuCtxPopCurrent_v2");
    auto destroy = (decltype(&cuCtxDestroy)) dlsym(driver, "cuCtxDestroy_v2");
    auto find = (decltype(&cuGetProcAddress)) dlsym(driver, "cuGetProcAddress_v2");

    CHECK(create && !init(0)); // since CUDA 12.5
    CHECK(!find || !find("cuCtxDestroy", (void **) &destroy, 12000, 0, NULL));
    for (int i = 0; i < 2; i++) {
        CUcontext context;
        CHECK(!create(&context, NULL, 0, 0));
        warm_up();
        laps("first", 1);
        head_start();
        region(i ? "kept" : "destroyed", 20 * MS);
        CHECK(!pop(&context) && (i || !destroy(context)));
    }
}

static void devices()
{
    for (int device = 1; device >= 0; device--) {
        CUDA(cudaSetDevice(device));
        warm_up();
        head_start();
    }
    timemory_push_region("first");
    spin<<<1, 1>>>(40 * MS);
    CUDA(cudaSetDevice(1));
    region("second", 20 * MS);
    timemory_pop_region("first");
}

static void no_device()
{
    CHECK(cudaFree(NULL) == cudaErrorNoDevice);
    laps("step", 3);
}

static void launches()
{
    const int count = 1000;
    double best = 1e9;

    warm_up();
    for (int round = 0; round < 5; round++) {
        double start = host_seconds();
        for (int i = 0; i < count; i++)
            region("step", 100000);
        CUDA(cudaDeviceSynchronize());
        best = fmin(best, (host_seconds() - start) / count);
    }
    printf("seconds=%.12f\n", best);
}

SCENARIO_MAIN(SCENARIO(known_kernel), SCENARIO(marks), SCENARIO(capture), SCENARIO(whole_life),
              SCENARIO(reset), SCENARIO(devices), SCENARIO(no_device), SCENARIO(launches),
              SCENARIO(own_contexts))
