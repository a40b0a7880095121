/* Launches the kernels of stand_ins/kernels_counted.c, each with one thread. */
#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>

#include "launch.h"

#define MEGA (1 << 20)

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
/* The real CUPTI, behind the stand-in, asks for what sanitizers refuse. */
void *dlopen(const char *file, int mode)
{
    void *(*next)(const char *, int) = dlsym(RTLD_NEXT, "dlopen");
    return next(file, mode & ~RTLD_DEEPBIND);
}
#endif

/* A kernel takes 1024 ns for each 102400 FMAs, or 10240 bytes. */
static void work(void)
{
    timemory_push_region("outer");
    launch("counted_singles", 102400, NULL);
    timemory_push_region("solve");
    launch("counted_doubles", 100 * MEGA, NULL);
    launch("counted_doubles", 300 * MEGA, NULL);
    launch("counted_copy", 10 * MEGA, NULL);
    timemory_declare_work(800.0 * MEGA, 20.0 * MEGA);
    timemory_pop_region("solve");
    launch("counted_halves", 204800, NULL);
    timemory_pop_region("outer");
}

static void nested(void)
{
    launch("counted_doubles", 700 * MEGA, NULL);
    work();
    launch("counted_doubles", 900 * MEGA, NULL);
    CHECK(cudaDeviceSynchronize() == cudaSuccess);
}

static void from_the_start(void)
{
    TIMEMORY_REGION("main");
    launch(scenario_arguments[0], 100 * MEGA, NULL);
    CHECK(cudaDeviceSynchronize() == cudaSuccess);
}

static void without_a_device(void)
{
    TIMEMORY_REGION("main");
    CHECK(cudaFree(NULL) != cudaSuccess);
}

static void *launch_many(void *name)
{
    timemory_push_region(name);
    for (int i = 0; i < 50; i++)
        launch(name, 102400, NULL);
    CHECK(cudaDeviceSynchronize() == cudaSuccess);
    timemory_pop_region(name);
    return NULL;
}

static void one_thread(void)
{
    for (int i = 0; i < 10; i++)
        launch_many("counted_doubles");
}

static void threads(void)
{
    char *names[] = { "counted_doubles", "counted_singles" };
    pthread_t workers[2];
    CHECK(cudaFree(NULL) == cudaSuccess);
    for (int i = 0; i < 2; i++)
        CHECK(pthread_create(&workers[i], NULL, launch_many, names[i]) == 0);
    for (int i = 0; i < 2; i++)
        pthread_join(workers[i], NULL);
}

/* A second of copying, or 99 microseconds of arithmetic and 99 copies of a nanosecond. */
static void *launch_unevenly(void *is_long)
{
    TIMEMORY_REGION("work");
    for (int i = 0; i < (is_long ? 1 : 99); i++) {
        launch("counted_copy", is_long ? 10000000000 : 15, NULL);
        if (!is_long)
            launch("counted_doubles", 100000, NULL);
    }
    CHECK(cudaDeviceSynchronize() == cudaSuccess);
    return NULL;
}

static void uneven(void)
{
    TIMEMORY_REGION("main");
    pthread_t worker;
    launch_unevenly(NULL);
    CHECK(pthread_create(&worker, NULL, launch_unevenly, "long") == 0);
    pthread_join(worker, NULL);
}

static void graph(void)
{
    TIMEMORY_REGION("main");
    cudaStream_t captured, other;
    CUgraph graph;
    CUgraphExec executable;
    CHECK(cudaStreamCreateWithFlags(&captured, cudaStreamNonBlocking) == cudaSuccess);
    CHECK(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking) == cudaSuccess);
    launch("counted_doubles", 102400, other);
    CHECK(cuStreamBeginCapture(captured, CU_STREAM_CAPTURE_MODE_GLOBAL) == CUDA_SUCCESS);
    for (long i = number_argument(0); i > 0; i--)
        launch("counted_doubles", 102400, captured);
    if (scenario_arguments[1])
        launch("counted_doubles", 102400, other);
    CHECK(cuStreamEndCapture(captured, &graph) == CUDA_SUCCESS);
    CHECK(cuGraphInstantiate(&executable, graph, 0) == CUDA_SUCCESS);
    CHECK(cuGraphLaunch(executable, captured) == CUDA_SUCCESS);
    CHECK(cudaDeviceSynchronize() == cudaSuccess);
}

static void devices(void)
{
    TIMEMORY_REGION("main");
    for (int device = 0; device < 2; device++) {
        CHECK(cudaSetDevice(device) == cudaSuccess);
        launch(device ? "counted_singles" : "counted_doubles", 102400, NULL);
        CHECK(cudaDeviceSynchronize() == cudaSuccess);
    }
}

/* Four launches are measured. */
static void upheavals(void)
{
    TIMEMORY_REGION("main");
    CUcontext second;
    launch("counted_doubles", 102400, NULL);
    CHECK(cudaDeviceReset() == cudaSuccess);
    launch("counted_doubles", 102400, NULL);
    CHECK(cuCtxCreate(&second, NULL, 0, 0) == CUDA_SUCCESS);
    launch("counted_doubles", 102400, NULL);
    CHECK(cuCtxDestroy(second) == CUDA_SUCCESS);
    timemory_pause();
    launch("counted_doubles", 100 * MEGA, NULL);
    timemory_resume();
    launch("counted_doubles", 102400, NULL);
    CHECK(cudaDeviceSynchronize() == cudaSuccess);
    int status;
    if (fork() == 0)
        exit(0);
    CHECK(wait(&status) > 0 && status == 0);
}

static void late_component(void)
{
    work();
    timemory_push_components("gpu_roofline_dp");
    TIMEMORY_REGION("later");
    launch("counted_doubles", 500, NULL);
}

SCENARIO_MAIN(SCENARIO(nested), SCENARIO(from_the_start), SCENARIO(without_a_device),
              SCENARIO(one_thread), SCENARIO(threads), SCENARIO(graph), SCENARIO(devices),
              SCENARIO(upheavals), SCENARIO(late_component), SCENARIO(uneven))
