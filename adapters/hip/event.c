/* hip_event. A context is a device between two resets. */
#include "common/events.h"
#include "hip/runtime.h"

#define MOST_DEVICES 256

static struct {
    TIM_POINTER_TO(hipEventRecord);
    TIM_POINTER_TO(hipEventCreate);
    TIM_POINTER_TO(hipEventQuery);
    TIM_POINTER_TO(hipEventElapsedTime);
    TIM_POINTER_TO(hipStreamCreateWithFlags);
    TIM_POINTER_TO(hipGetStreamDeviceId);
    TIM_POINTER_TO(hipStreamIsCapturing);
    TIM_POINTER_TO(hipThreadExchangeStreamCaptureMode);
    TIM_POINTER_TO(hipGetDeviceCount);
    TIM_POINTER_TO(hipGetDevice);
    TIM_POINTER_TO(hipSetDevice);
    TIM_POINTER_TO(hipPeekAtLastError);
    TIM_POINTER_TO(hipGetLastError);
    TIM_POINTER_TO(hipGetErrorName);
} hip;

static struct tim_binding binding = {
    TIM_HIP_RUNTIME,
    TIM_SYMBOLS(TIM_NEEDED(hip, hipEventRecord), TIM_NEEDED(hip, hipEventCreate),
                TIM_NEEDED(hip, hipEventQuery), TIM_NEEDED(hip, hipEventElapsedTime),
                TIM_NEEDED(hip, hipStreamCreateWithFlags), TIM_NEEDED(hip, hipGetStreamDeviceId),
                TIM_NEEDED(hip, hipStreamIsCapturing),
                TIM_NEEDED(hip, hipThreadExchangeStreamCaptureMode),
                TIM_NEEDED(hip, hipGetDeviceCount), TIM_NEEDED(hip, hipGetDevice),
                TIM_NEEDED(hip, hipSetDevice), TIM_NEEDED(hip, hipPeekAtLastError),
                TIM_NEEDED(hip, hipGetLastError), TIM_NEEDED(hip, hipGetErrorName)),
};

static uint32_t resets[MOST_DEVICES];

static int outcome(hipError_t result)
{
    return result == hipErrorNotReady                ? TIM_EVENT_NOT_READY
           : result == hipErrorStreamCaptureImplicit ? TIM_EVENT_CAPTURED
                                                     : (int) result;
}

static const char *error_name(int error)
{
    return hip.hipGetErrorName((hipError_t) error);
}

/* Up to ROCm 6 even a call that succeeds replaces the last error, and none can put it back. */
static int open_calls(int *saved, bool is_ending)
{
    if (!is_ending && hip.hipPeekAtLastError() != hipSuccess)
        return TIM_EVENT_UNREAD_ERROR;
    hipStreamCaptureMode mode = hipStreamCaptureModeRelaxed;
    hipError_t result = hip.hipThreadExchangeStreamCaptureMode(&mode);
    *saved = (int) mode;
    if (result != hipSuccess)
        hip.hipGetLastError();
    return outcome(result);
}

static void close_calls(int saved)
{
    hipStreamCaptureMode mode = (hipStreamCaptureMode) saved;
    hip.hipThreadExchangeStreamCaptureMode(&mode);
    hip.hipGetLastError();
}

static uint64_t present_id(int device)
{
    return (uint64_t) __atomic_load_n(&resets[device], __ATOMIC_RELAXED) * MOST_DEVICES + device;
}

static int device_of(struct tim_gpu_context context)
{
    return (int) (context.id % MOST_DEVICES);
}

static int context_of(void *stream, struct tim_gpu_context *context)
{
    int device = -1;
    if (tim_is_default_stream(stream))
        hip.hipGetDevice(&device);
    else
        device = hip.hipGetStreamDeviceId(stream);
    if (device < 0 || device >= MOST_DEVICES)
        return hipErrorInvalidDevice;
    *context = (struct tim_gpu_context){ .id = present_id(device) };
    return 0;
}

static bool exists(struct tim_gpu_context context)
{
    return context.id == present_id(device_of(context));
}

/* `saved` is the device to go back to, or -1. */
static int enter(struct tim_gpu_context context, int *saved)
{
    hipError_t result = hip.hipGetDevice(saved);
    if (result == hipSuccess && *saved != device_of(context))
        return outcome(hip.hipSetDevice(device_of(context)));
    *saved = -1;
    return outcome(result);
}

static void leave(int saved)
{
    if (saved >= 0)
        hip.hipSetDevice(saved);
}

static int create_event(void **event)
{
    return outcome(hip.hipEventCreate((hipEvent_t *) event));
}

static int create_stream(void **stream)
{
    return outcome(hip.hipStreamCreateWithFlags((hipStream_t *) stream, hipStreamNonBlocking));
}

static int record(void *event, void *stream)
{
    hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
    int error = outcome(hip.hipStreamIsCapturing(stream, &status));
    if (error || status != hipStreamCaptureStatusNone)
        return error ? error : TIM_EVENT_CAPTURED;
    return outcome(hip.hipEventRecord(event, stream));
}

static int elapsed(float *ms, void *begin, void *end)
{
    return outcome(hip.hipEventQuery(end) ?: hip.hipEventElapsedTime(ms, begin, end));
}

const struct tim_event_calls tim_event_calls = TIM_EVENT_CALLS("hip_event", exists);

static bool see_reset(const uintptr_t *arguments, const void *caller)
{
    (void) arguments, (void) caller;
    int device;
    tim_events_settle(TIMEMORY_SNAPSHOT);
    if (hip.hipGetDevice(&device) == hipSuccess && device >= 0 && device < MOST_DEVICES)
        __atomic_add_fetch(&resets[device], 1, __ATOMIC_RELAXED);
    return false;
}

static const char *unavailable(void)
{
    return tim_look_for(&binding);
}

/* Without a device, asking for the last error gives one of three. */
static bool has_device(void)
{
    hipError_t last = hip.hipPeekAtLastError();
    if (last == hipErrorNoDevice || last == hipErrorInsufficientDriver)
        return false;
    if (last != hipErrorInvalidDevice)
        return true;
    int count = 0;
    if (hip.hipGetDeviceCount(&count) != hipSuccess || count == 0)
        return false;
    hip.hipSetDevice(-1); /* that error was the program's, and this brings it back */
    return true;
}

/* Any call starts HIP, and nothing tells whether the program has done so. */
static const char *prepare(struct timemory_component *component)
{
    (void) component;
    const char *reason = tim_bind(&binding);
    if (reason)
        return reason;
    if (!has_device())
        return "HIP finds no device; run on a machine with an AMD GPU";
    tim_events_claim();
    tim_events_prepare();
    tim_recorder()->observe("hipDeviceReset", see_reset);
    return NULL;
}

const struct timemory_adapted tim_hip_event = {
    .component = { .name = "hip_event", .unavailable = unavailable, TIM_MEASURES_EVENTS },
    .prepare = prepare,
};
