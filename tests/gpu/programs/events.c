/* Scenarios for cuda_event, hip_event and cuda_profiler, which TIMEMORY_COMPONENTS chooses from.
 * The simulated HIP shares the simulated CUDA's devices and streams. */
#include <pthread.h>
#include <sys/syscall.h>

#include "launch.h"
#include "threading.h"

/* HIP's header does not mix with CUDA's. */
__attribute__((weak)) int hipDeviceReset(void);
__attribute__((weak)) int hipGetLastError(void);
__attribute__((weak)) int hipSetDevice(int device);

#define CUDA(call) CHECK((call) == cudaSuccess)
#define COMPONENT (hipDeviceReset ? "hip_event" : "cuda_event")

static bool skips_naps;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int nanosleep(const struct timespec *time, struct timespec *left)
{
    return skips_naps ? 0 : (int) syscall(SYS_nanosleep, time, left);
}

static void region(const char *name, uint64_t ms, cudaStream_t stream)
{
    timemory_push_region(name);
    launch("spin", ms * MS, stream);
    timemory_pop_region(name);
}

static cudaStream_t new_stream(unsigned flags)
{
    cudaStream_t stream;
    CUDA(cudaStreamCreateWithFlags(&stream, flags));
    return stream;
}

static void apply(struct timemory_bundle *bundle, int operation, cudaStream_t stream)
{
    struct timemory_argument argument = timemory_stream(stream);
    timemory_bundle_apply(bundle, operation, &argument, 1);
}

static void marked(struct timemory_bundle *bundle, uint64_t ms, cudaStream_t stream)
{
    apply(bundle, TIMEMORY_MARK_BEGIN, stream);
    launch("spin", ms * MS, stream);
    apply(bundle, TIMEMORY_MARK_END, stream);
}

static void on_stream(const char *name, uint64_t ms, cudaStream_t stream)
{
    struct timemory_bundle bundle;
    timemory_bundle_init(&bundle, NULL, name);
    apply(&bundle, TIMEMORY_START, stream);
    launch("spin", ms * MS, stream);
    timemory_bundle_end(&bundle);
}

static void nested(void)
{
    CUDA(cudaFree(NULL));
    uint64_t before = sim_now();
    launch("spin", 50 * MS, NULL);
    timemory_push_region("outer");
    for (int i = 1; i <= 3; i++)
        region("inner", i, NULL);
    region("blocking stream", 4, new_stream(0));
    region("per thread", 5, cudaStreamPerThread);
    timemory_pop_region("outer");
    CHECK(sim_now() == before); /* nothing has waited */
}

static void many(void)
{
    CUDA(cudaFree(NULL));
    for (int i = 0; i < 200; i++) {
        region("step", 1, NULL);
        sim_finish();
    }
}

static void behind_a_slow_stream(void)
{
    cudaStream_t quick = new_stream(cudaStreamNonBlocking);
    on_stream("slow", 10000, new_stream(cudaStreamNonBlocking));
    for (int i = 0; i < 300; i++) {
        on_stream("quick", 1, quick);
        CUDA(cudaStreamSynchronize(quick));
    }
}

static void too_many(void)
{
    launch("spin", 2 * SIM_ENDLESS_NS, NULL);
    laps("waiting", 33000);
    sim_finish();
    region("later", 2, NULL);
}

static void marks(void)
{
    cudaStream_t one = new_stream(cudaStreamNonBlocking), other = new_stream(cudaStreamNonBlocking);
    struct timemory_argument number = timemory_integer(10), pointer = timemory_pointer(&number);
    struct timemory_bundle bundle;

    timemory_bundle_init(&bundle, NULL, "marked");
    marked(&bundle, 100, one); /* outside a lap */
    timemory_bundle_start(&bundle);
    launch("spin", 100 * MS, one);
    apply(&bundle, TIMEMORY_MARK_BEGIN, one);
    launch("spin", 2 * MS, one);
    marked(&bundle, 3, other);
    apply(&bundle, TIMEMORY_MARK_END, one);
    marked(&bundle, 4, cudaStreamPerThread);
    timemory_bundle_apply(&bundle, TIMEMORY_MARK_BEGIN, &number, 1);
    timemory_bundle_apply(&bundle, TIMEMORY_MARK_BEGIN, &pointer, 1);
    timemory_bundle_end(&bundle);

    on_stream("started on a stream", 7, other);
}

static void unmatched(void)
{
    cudaStream_t stream = new_stream(0);
    struct timemory_bundle bundle;

    timemory_bundle_init(&bundle, NULL, "marked");
    for (int operation = TIMEMORY_MARK_BEGIN; operation <= TIMEMORY_MARK_END + 1; operation++) {
        timemory_bundle_start(&bundle);
        marked(&bundle, operation, stream);
        apply(&bundle, operation, stream); /* the last is no operation */
        timemory_bundle_stop(&bundle);
    }
    timemory_bundle_destroy(&bundle);
}

static void lap(struct timemory_bundle *bundle, uint64_t ms)
{
    timemory_bundle_start(bundle);
    launch("spin", ms * MS, NULL);
    timemory_bundle_stop(bundle);
}

static void values(void)
{
    struct timemory_bundle_type type =
        TIMEMORY_BUNDLE_TYPE_WITH(COMPONENT, NULL, TIMEMORY_LIGHTWEIGHT);
    struct timemory_bundle timer, other;
    char text[100];

    CUDA(cudaFree(NULL));
    timemory_bundle_init(&timer, &type, "timer");
    timemory_bundle_init(&other, &type, "other");
    lap(&timer, 100);
    timemory_bundle_reset(&timer);
    lap(&timer, 2);
    lap(&timer, 3);
    printf("%g\n", timemory_bundle_get(&timer, COMPONENT, 0));
    lap(&timer, 4);
    lap(&other, 100);
    timemory_bundle_reset(&other);
    timemory_bundle_combine(&other, &timer, 1);
    lap(&other, 1);
    timemory_bundle_format(&other, text, sizeof text);
    puts(text);
    lap(&other, 1);
    timemory_bundle_destroy(&other);
    timemory_bundle_destroy(&timer);

    timemory_bundle_init(&timer, NULL, "row");
    lap(&timer, 6);
    lap(&timer, 7);
    printf("%g\n", timemory_bundle_get(&timer, COMPONENT, 0));
    timemory_bundle_destroy(&timer);
}

static void *laps_elsewhere(void *unused)
{
    CUDA(cudaSetDevice(1));
    on_stream("other thread", 1, cudaStreamPerThread);
    on_stream("other thread", 1, cudaStreamPerThread);
    return unused;
}

static void capture(void)
{
    cudaStream_t stream = new_stream(0);
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    pthread_t thread;

    region("before", 2, stream);
    timemory_push_region("around");
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    region("inside", 3, stream);
    on_stream("inside", 4, stream);
    CHECK(pthread_create(&thread, NULL, laps_elsewhere, NULL) == 0);
    pthread_join(thread, NULL);
    CUDA(cudaStreamEndCapture(stream, &graph));
    CUDA(cudaGraphInstantiate(&executable, graph, 0));
    CUDA(cudaGraphLaunch(executable, stream));
    timemory_pop_region("around");

    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
    CHECK(!cuThreadExchangeStreamCaptureMode(&mode) && mode == CU_STREAM_CAPTURE_MODE_GLOBAL);
}

static void devices(void)
{
    int device;
    cudaStream_t of_first = new_stream(0);

    timemory_push_region("first");
    launch("spin", 20 * MS, NULL);
    CUDA(cudaSetDevice(1));
    region("second", 3, NULL);
    timemory_pop_region("first");
    on_stream("stream of first", 4, of_first);
    CUDA(cudaGetDevice(&device));
    CHECK(device == 1);
}

static void *work(void *stream)
{
    for (int i = 0; i < 100; i++)
        on_stream("step", 1, stream);
    return NULL;
}

static void threads(void)
{
    pthread_t workers[4];
    for (int i = 0; i < 4; i++)
        CHECK(pthread_create(&workers[i], NULL, work, new_stream(cudaStreamNonBlocking)) == 0);
    for (int i = 0; i < 4; i++)
        pthread_join(workers[i], NULL);
}

static void before_a_context(void)
{
    laps("read input", 1);
    CHECK(sim_state() == CUDA_ERROR_NOT_INITIALIZED);
    timemory_push_region("main");
    launch("spin", 1000000 * MS, NULL);
    region("step", 2, NULL);
    timemory_pop_region("main");
}

static void reset(void)
{
    CUDA(cudaFree(NULL));
    timemory_push_region("main");
    for (int i = 0; i < 2; i++) {
        CUDA(cudaFree(NULL));
        region("step", 2, NULL);
        CHECK((hipDeviceReset ? hipDeviceReset() : (int) cudaDeviceReset()) == 0);
    }
    timemory_pop_region("main");
}

static void own_contexts(void)
{
    for (int i = 0; i < 3; i++) {
        CUcontext context;
        CHECK(!cuInit(0) && !cuCtxCreate(&context, NULL, 0, 0));
        region("step", 2, NULL);
        CHECK(!cuCtxDestroy(context));
    }
}

/* The first ends as by a function from cuGetProcAddress. Neither is current when it is read. */
static void unseen_destroy(void)
{
    CUcontext contexts[2];
    for (int i = 0; i < 2; i++) {
        CHECK(!cuInit(0) && !cuCtxCreate(&contexts[i], NULL, 0, 0));
        timemory_push_region(i ? "kept" : "destroyed");
        launch("spin", 2 * MS, NULL);
        CHECK(!cuCtxPopCurrent(&contexts[i]));
        if (i == 0)
            sim_destroy_context(contexts[i]);
        timemory_pop_region(i ? "kept" : "destroyed");
    }
    CHECK(!cuCtxCreate(&contexts[0], NULL, 0, 0));
    region("unread", 3, NULL);
    CHECK(!cuCtxPopCurrent(&contexts[0]));
    sim_destroy_context(contexts[0]);
}

static void borrowed_context(void)
{
    CUcontext context;
    CHECK(!cuInit(0) && !cuDevicePrimaryCtxRetain(&context, 0) && !cuCtxSetCurrent(context));
    uint64_t before = sim_now();
    region("step", 2, NULL);
    CHECK(!cuDevicePrimaryCtxRetain(&context, 0) && !cuDevicePrimaryCtxRelease(0));
    CHECK(sim_now() == before);
    CHECK(!cuDevicePrimaryCtxRelease(0));
}

/* As by a runtime that is linked statically. */
static void unseen_reset(void)
{
    CUDA(cudaFree(NULL));
    region("step", 2, NULL);
    sim_finish();
    region("step", 3, NULL);
    sim_reset_device(0);
    CUDA(cudaFree(NULL));
    region("step", 4, NULL);
}

static void late_region(void)
{
    laps("after the end", 1);
}

static void open_at_exit(void)
{
    atexit(late_region);
    CUDA(cudaFree(NULL));
    timemory_push_region("main");
    region("step", 2, NULL);
}

static void endless(void)
{
    CUDA(cudaFree(NULL));
    region("step", 2, NULL);
    on_stream("endless", 2 * SIM_ENDLESS_NS / MS, new_stream(cudaStreamNonBlocking));
    region("step", 3, NULL);
    skips_naps = true;
}

static void end_inherited(void)
{
    laps("child", 2);
    timemory_pop_region("main");
}

static void fork_after_use(void)
{
    CUDA(cudaFree(NULL));
    timemory_push_region("main");
    region("step", 2, NULL);
    in_another_process(end_inherited);
    region("step", 3, NULL);
    timemory_pop_region("main");
}

static void fork_before_use(void)
{
    laps("read input", 1);
    in_another_process(many);
    many();
}

static void last_error(void)
{
    CUDA(cudaFree(NULL));
    region("step", 2, NULL);
    region("step", 2, NULL); /* finds the first one not ready */
    CHECK((hipGetLastError ? hipGetLastError() : (int) cudaGetLastError()) == 0);
    CHECK((hipSetDevice ? hipSetDevice(99) : (int) cudaSetDevice(99)) == cudaErrorInvalidDevice);
    region("step", 3, NULL);
    CHECK((hipGetLastError ? hipGetLastError() : (int) cudaGetLastError()) ==
          cudaErrorInvalidDevice);
}

static void error_before_any_region(void)
{
    CHECK(hipSetDevice(99) == cudaErrorInvalidDevice);
    laps("step", 1);
    CHECK(hipGetLastError() == cudaErrorInvalidDevice);
    region("step", 2, NULL);
}

static void crashed_kernel(void)
{
    CUDA(cudaFree(NULL));
    region("step", 2, NULL);
    sim_finish();
    region("step", 3, NULL);
    sim_fail_events(CUDA_ERROR_LAUNCH_FAILED);
    region("step", 4, NULL);
}

static void no_device(void)
{
    CHECK(cudaFree(NULL) == cudaErrorNoDevice);
    laps("step", 3);
}

SCENARIO_MAIN(SCENARIO(nested), SCENARIO(many), SCENARIO(behind_a_slow_stream), SCENARIO(too_many),
              SCENARIO(marks), SCENARIO(unmatched), SCENARIO(values), SCENARIO(capture),
              SCENARIO(devices), SCENARIO(threads), SCENARIO(before_a_context), SCENARIO(reset),
              SCENARIO(own_contexts), SCENARIO(unseen_reset), SCENARIO(open_at_exit),
              SCENARIO(endless), SCENARIO(fork_after_use), SCENARIO(fork_before_use),
              SCENARIO(last_error), SCENARIO(error_before_any_region), SCENARIO(crashed_kernel),
              SCENARIO(no_device), SCENARIO(unseen_destroy), SCENARIO(borrowed_context))
