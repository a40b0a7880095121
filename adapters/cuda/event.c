/* cuda_event. Calls of the driver leave the runtime's last error as it is. */
#include "common/basics.h"
#include "common/events.h"
#include "cuda/context.h"

/* Every driver has the first version, which differs only in reporting the errors of other work. */
#undef cuEventElapsedTime

#define MOST_DEVICES 256

static struct {
    TIM_POINTER_TO(cuEventRecord);
    TIM_POINTER_TO(cuEventCreate);
    TIM_POINTER_TO(cuEventQuery);
    CUresult (*cuEventElapsedTime)(float *ms, CUevent begin, CUevent end);
    TIM_POINTER_TO(cuStreamCreate);
    TIM_POINTER_TO(cuStreamGetCtx);
    TIM_POINTER_TO(cuStreamIsCapturing);
    TIM_POINTER_TO(cuThreadExchangeStreamCaptureMode);
    TIM_POINTER_TO(cuCtxGetCurrent);
    TIM_POINTER_TO(cuCtxPushCurrent);
    TIM_POINTER_TO(cuCtxPopCurrent);
    TIM_POINTER_TO(cuGetErrorName);
} driver;

static struct tim_binding binding = {
    TIM_CUDA_DRIVER,
    TIM_SYMBOLS(TIM_NEEDED(driver, cuEventRecord), TIM_NEEDED(driver, cuEventCreate),
                TIM_NEEDED(driver, cuEventQuery), TIM_NEEDED(driver, cuEventElapsedTime),
                TIM_NEEDED(driver, cuStreamCreate), TIM_NEEDED(driver, cuStreamGetCtx),
                TIM_NEEDED(driver, cuStreamIsCapturing),
                TIM_NEEDED(driver, cuThreadExchangeStreamCaptureMode),
                TIM_NEEDED(driver, cuCtxGetCurrent), TIM_NEEDED(driver, cuCtxPushCurrent),
                TIM_NEEDED(driver, cuCtxPopCurrent), TIM_NEEDED(driver, cuGetErrorName)),
};

static int outcome(CUresult result)
{
    switch (result) {
    case CUDA_ERROR_NOT_INITIALIZED:
    case CUDA_ERROR_DEINITIALIZED:
    case CUDA_ERROR_NO_DEVICE:
    case CUDA_ERROR_INVALID_CONTEXT:
    case CUDA_ERROR_CONTEXT_IS_DESTROYED:
        return TIM_EVENT_NO_CONTEXT;
    case CUDA_ERROR_NOT_READY:
        return TIM_EVENT_NOT_READY;
    case CUDA_ERROR_STREAM_CAPTURE_IMPLICIT:
        return TIM_EVENT_CAPTURED;
    default:
        return (int) result;
    }
}

static const char *error_name(int error)
{
    const char *name;
    return driver.cuGetErrorName((CUresult) error, &name) == CUDA_SUCCESS
               ? name
               : "an error that the driver cannot name";
}

static int open_calls(int *saved, bool is_ending)
{
    (void) is_ending;
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    CUresult result = driver.cuThreadExchangeStreamCaptureMode(&mode);
    *saved = (int) mode;
    return outcome(result);
}

static void close_calls(int saved)
{
    CUstreamCaptureMode mode = (CUstreamCaptureMode) saved;
    driver.cuThreadExchangeStreamCaptureMode(&mode);
}

static int refuse_capture(CUstream stream)
{
    CUstreamCaptureStatus status;
    int error = outcome(driver.cuStreamIsCapturing(stream, &status));
    return error || status == CU_STREAM_CAPTURE_STATUS_NONE ? error : TIM_EVENT_CAPTURED;
}

static int context_of(void *stream, struct tim_gpu_context *context)
{
    CUcontext handle = NULL;
    int error = tim_is_default_stream(stream)
                    ? 0
                    : refuse_capture(stream) ?: outcome(driver.cuStreamGetCtx(stream, &handle));
    return error ?: outcome(tim_cuda_context_identify(handle, context));
}

static int enter(struct tim_gpu_context context, int *saved)
{
    CUcontext current = NULL;
    driver.cuCtxGetCurrent(&current);
    *saved = current != context.handle;
    return *saved ? outcome(driver.cuCtxPushCurrent(context.handle)) : 0;
}

static void leave(int has_pushed)
{
    CUcontext popped;
    if (has_pushed)
        driver.cuCtxPopCurrent(&popped);
}

static int create_event(void **event)
{
    return outcome(driver.cuEventCreate((CUevent *) event, CU_EVENT_DEFAULT));
}

static int create_stream(void **stream)
{
    return outcome(driver.cuStreamCreate((CUstream *) stream, CU_STREAM_NON_BLOCKING));
}

static int record(void *event, void *stream)
{
    return refuse_capture(stream) ?: outcome(driver.cuEventRecord(event, stream));
}

static int elapsed(float *ms, void *begin, void *end)
{
    return outcome(driver.cuEventQuery(end) ?: driver.cuEventElapsedTime(ms, begin, end));
}

const struct tim_event_calls tim_event_calls =
    TIM_EVENT_CALLS("cuda_event", tim_cuda_context_exists);

static bool see_context_end(const uintptr_t *arguments, const void *caller)
{
    (void) arguments, (void) caller;
    tim_events_settle(TIMEMORY_SNAPSHOT);
    return false;
}

/* Libraries such as UCX retain and release the runtime's context in the midst of its work. That
 * ends nothing, and must not wait for the device. */
static int borrowers[MOST_DEVICES];

static bool see_retain(const uintptr_t *arguments, const void *caller)
{
    (void) caller;
    unsigned device = (unsigned) arguments[1];
    if (device < MOST_DEVICES && tim_cuda_has_primary_context((CUdevice) device))
        __atomic_add_fetch(&borrowers[device], 1, __ATOMIC_RELAXED);
    return false;
}

static bool see_release(const uintptr_t *arguments, const void *caller)
{
    unsigned device = (unsigned) arguments[0];
    if (device >= MOST_DEVICES || __atomic_sub_fetch(&borrowers[device], 1, __ATOMIC_RELAXED) >= 0)
        return false;
    __atomic_add_fetch(&borrowers[device], 1, __ATOMIC_RELAXED);
    return see_context_end(arguments, caller);
}

static const char *unavailable(void)
{
    return tim_look_for(&binding);
}

/* Only CUPTI tells of every end of a context, but subscribing would lock other profilers out. So a
 * reset by a runtime that is linked statically is noticed only afterwards. */
static const char *prepare(struct timemory_component *component)
{
    static const char *const enders[] = {
        "cudaDeviceReset",
        "cuCtxDestroy_v2",
        "cuDevicePrimaryCtxReset_v2",
        "cuGreenCtxDestroy",
    };

    (void) component;
    const char *reason = tim_bind(&binding) ?: tim_cuda_context_bind();
    if (reason)
        return reason;
    tim_events_prepare();
    for (size_t i = 0; i < TIM_COUNT_OF(enders); i++)
        tim_recorder()->observe(enders[i], see_context_end);
    tim_recorder()->observe("cuDevicePrimaryCtxRetain", see_retain);
    tim_recorder()->observe("cuDevicePrimaryCtxRelease_v2", see_release);
    return NULL;
}

const struct timemory_adapted tim_cuda_event = {
    .component = { .name = "cuda_event", .unavailable = unavailable, TIM_MEASURES_EVENTS },
    .prepare = prepare,
};
