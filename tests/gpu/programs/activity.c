/* Known work on the simulated GPU, for cupti_activity. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>

#include <cupti.h>
#include <timemory/bundle.h>

#include "launch.h"
#include "threading.h"

#define SPIN "_Z4spinm"
#define CUDA(call) CHECK((call) == cudaSuccess)
/* A region around the next statement. */
#define IN_REGION(label)                                      \
    for (int once_ = (timemory_push_region(label), 1); once_; \
         once_ = (timemory_pop_region(label), 0))

static cudaStream_t new_stream(void)
{
    cudaStream_t stream;
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

static void one_kernel(void)
{
    IN_REGION("work")
        launch(SPIN, 2 * MS, NULL);
    CUDA(cudaDeviceSynchronize());
}

/* Everything ends in another region than the one that launched it. */
static void mixed(void)
{
    static char host[4000];
    char *device;
    CUDA(cudaMalloc((void **) &device, 2 * sizeof host));
    IN_REGION("step") {
        IN_REGION("upload") {
            CUDA(cudaMemcpy(device, host, 4000, cudaMemcpyHostToDevice));
            CUDA(cudaMemsetAsync(device, 0, 1000, NULL));
        }
        for (int i = 1; i <= 3; i++)
            IN_REGION("solve")
                launch(SPIN, i * MS, NULL);
        CUDA(cudaMemcpyAsync(device + 4000, device, 3000, cudaMemcpyDeviceToDevice, NULL));
        CUDA(cudaMemcpyAsync(host, device, 2000, cudaMemcpyDeviceToHost, NULL));
    }
    launch("spin_outside", 5 * MS, NULL);
    IN_REGION("wait")
        CUDA(cudaDeviceSynchronize());
}

static void chosen(void)
{
    launch("spin_before", MS, NULL);
    timemory_push_components("cupti_activity");
    IN_REGION("measured") {
        launch(SPIN, MS, NULL);
        timemory_pause();
        launch("spin_paused", MS, NULL);
        timemory_resume();
    }
    timemory_pop_components();
    IN_REGION("other")
        launch("spin_after", MS, NULL);
    CUDA(cudaDeviceSynchronize());
    timemory_pause();
}

static void bundled(void)
{
    static struct timemory_bundle_type type = TIMEMORY_BUNDLE_TYPE("cupti_activity");
    struct timemory_bundle bundle;
    char text[100];
    timemory_bundle_begin(&bundle, &type, "work");
    launch(SPIN, 2 * MS, NULL);
    CUDA(cudaDeviceSynchronize());
    timemory_bundle_apply(&bundle, TIMEMORY_STOP, NULL, 0);
    timemory_bundle_format(&bundle, text, sizeof text);
    puts(text);
    timemory_bundle_destroy(&bundle);
}

static void *work(void *number)
{
    CUDA(cudaSetDevice((intptr_t) number % 2));
    cudaStream_t stream = new_stream();
    for (int i = 0; i < 300; i++)
        IN_REGION("worker")
            launch(SPIN, 1000 * (1 + (intptr_t) number), stream);
    CUDA(cudaStreamSynchronize(stream));
    return NULL;
}

static void threads(void)
{
    pthread_t workers[3];
    IN_REGION("main") {
        for (intptr_t i = 0; i < 3; i++)
            CHECK(pthread_create(&workers[i], NULL, work, (void *) i) == 0);
        for (int i = 0; i < 3; i++)
            pthread_join(workers[i], NULL);
    }
}

static void graphs(void)
{
    cudaStream_t stream = new_stream();
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    void *device;
    CUDA(cudaMalloc(&device, 500));
    IN_REGION("capture") {
        CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        for (int i = 0; i < 200; i++)
            launch(SPIN, MS, stream);
        CUDA(cudaMemsetAsync(device, 0, 500, stream));
        CUDA(cudaStreamEndCapture(stream, &graph));
    }
    CUDA(cudaGraphInstantiate(&executable, graph, 0));
    for (int i = 0; i < 3; i++)
        IN_REGION(i ? "again" : "first")
            CUDA(cudaGraphLaunch(executable, stream));
    CUDA(cudaStreamSynchronize(stream));
}

static void tracks(void)
{
    for (int device = 0; device < 2; device++) {
        CUDA(cudaSetDevice(device));
        cudaStream_t streams[] = { new_stream(), new_stream() };
        IN_REGION(device ? "second" : "first") {
            nap_ms(20);
            for (int i = 0; i < 4; i++)
                launch(SPIN, 100000, streams[i % 2]);
            CUDA(cudaDeviceSynchronize());
            nap_ms(20);
        }
    }
}

/* One kernel outlasts this many others. With captures, which get no records, it is forgotten. */
static void outlasts(void)
{
    cudaStream_t slow = new_stream(), quick = new_stream();
    cudaGraph_t graph;
    bool captures = scenario_arguments[1];
    IN_REGION("long")
        launch("spin_long", 1000000 * MS, slow);
    if (captures)
        CUDA(cudaStreamBeginCapture(quick, cudaStreamCaptureModeGlobal));
    IN_REGION("short") {
        for (long i = atol(scenario_arguments[0]); i-- > 0;) {
            launch(SPIN, 1000, quick);
            if (!captures && i % 64 == 0)
                CUDA(cudaStreamSynchronize(quick));
        }
    }
    if (captures)
        CUDA(cudaStreamEndCapture(quick, &graph));
    CUDA(cudaDeviceSynchronize());
}

static void unfinished(void)
{
    one_kernel();
    IN_REGION("work")
        launch(SPIN, MS, NULL);
}

static void resets(void)
{
    one_kernel();
    CUDA(cudaDeviceReset());
    one_kernel();
}

static void resets_often(void)
{
    for (int i = 0; i < 40; i++) {
        one_kernel();
        CUDA(cudaDeviceReset());
    }
}

/* This runs after timemory's own handler, and before CUDA's. */
static void in_exit_handler(void)
{
    int count;
    CUDA(cudaGetDeviceCount(&count));
    atexit(one_kernel);
    one_kernel();
}

static void ends_abruptly(void)
{
    one_kernel();
    _exit(0);
}

static void crashes(void)
{
    one_kernel();
    abort();
}

static void waits_to_be_killed(void)
{
    one_kernel();
    for (;;)
        pause();
}

static void snapshots(void)
{
    one_kernel();
    CHECK(timemory_write_report(&(struct timemory_report_options){
              sizeof(struct timemory_report_options), .directory = "early" }) == 0);
    one_kernel();
    timemory_results_clear(NULL);
    IN_REGION("later")
        launch(SPIN, MS, NULL);
    CUDA(cudaDeviceSynchronize());
}

static void cpu_only(void)
{
    laps("child", 1);
    timemory_results_clear("cupti_activity");
}

static void forks_after(void)
{
    one_kernel();
    in_another_process(cpu_only);
}

static void forks_before(void)
{
    laps("parent", 1);
    in_another_process(one_kernel);
    in_another_process(one_kernel);
}

static void without_device(void)
{
    int count;
    IN_REGION("work")
        cudaGetDeviceCount(&count);
    laps("work", 2);
}

static void own_profiler(void)
{
    one_kernel();
    void *library = dlopen("libcupti.so.13", RTLD_NOW);
    CHECK(library);
    __typeof__(cuptiSubscribe) *subscribe = dlsym(library, "cuptiSubscribe");
    CUpti_SubscriberHandle subscriber;
    CHECK(subscribe(&subscriber, NULL, NULL) == CUPTI_SUCCESS);
    one_kernel();
}

SCENARIO_MAIN(SCENARIO(one_kernel), SCENARIO(mixed), SCENARIO(chosen), SCENARIO(bundled),
              SCENARIO(threads), SCENARIO(graphs), SCENARIO(tracks), SCENARIO(outlasts),
              SCENARIO(unfinished), SCENARIO(resets), SCENARIO(resets_often),
              SCENARIO(in_exit_handler), SCENARIO(ends_abruptly), SCENARIO(crashes),
              SCENARIO(waits_to_be_killed), SCENARIO(snapshots), SCENARIO(forks_after),
              SCENARIO(forks_before), SCENARIO(without_device), SCENARIO(own_profiler))
