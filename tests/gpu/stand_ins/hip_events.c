/* HIP's devices and events, on the simulated driver. As up to ROCm 6, every call starts HIP and
 * replaces the last error. */
#include <stdbool.h>

#include <cuda.h>
#include <hip/hip_runtime_api.h>

/* From gpu.h, which includes CUDA's vector types; those clash with HIP's. */
CUresult sim_state(void);
CUcontext sim_current_context(void);
void sim_forbid(const char *format, ...);

static __thread hipError_t last_error;

static CUresult use(int device)
{
    CUcontext context;
    return cuDeviceGet(&device, device) ?: cuDevicePrimaryCtxRetain(&context, device) ?: cuCtxSetCurrent(context);
}

static CUresult start(void)
{
    static bool has_started;
    if (sim_state() && __atomic_load_n(&has_started, __ATOMIC_RELAXED))
        sim_forbid("HIP is called after its end, or in a forked child");
    CUresult result = sim_state() ? cuInit(0) : CUDA_SUCCESS;
    __atomic_store_n(&has_started, result == CUDA_SUCCESS, __ATOMIC_RELAXED);
    return result ?: sim_current_context() ? CUDA_SUCCESS : use(0);
}

/* The numbers of the two vendors agree. */
#define HIP(result) (last_error = (hipError_t) (start() ?: (CUresult) (result)))

hipError_t hipPeekAtLastError(void)
{
    return HIP(last_error);
}

hipError_t hipGetLastError(void)
{
    hipError_t error = HIP(last_error);
    last_error = hipSuccess;
    return error;
}

const char *hipGetErrorName(hipError_t error)
{
    return error == hipErrorLaunchFailure ? "hipErrorLaunchFailure" : "hipErrorUnknown";
}

hipError_t hipGetDeviceCount(int *count)
{
    return HIP(cuDeviceGetCount(count));
}

hipError_t hipGetDevice(int *device)
{
    return HIP(cuCtxGetDevice(device));
}

hipError_t hipSetDevice(int device)
{
    return HIP(use(device));
}

hipError_t hipDeviceReset(void)
{
    int device;
    return HIP(cuCtxGetDevice(&device) ?: cuDevicePrimaryCtxReset(device));
}

int hipGetStreamDeviceId(hipStream_t stream)
{
    CUcontext context;
    int device = -1;
    (void) HIP(cuStreamGetCtx((CUstream) stream, &context) ?: cuCtxPushCurrent(context) ?: cuCtxGetDevice(&device) ?: cuCtxPopCurrent(&context));
    return device;
}

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags)
{
    return HIP(cuStreamCreate((CUstream *) stream, flags));
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus *status)
{
    return HIP(cuStreamIsCapturing((CUstream) stream, (CUstreamCaptureStatus *) status));
}

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode *mode)
{
    return HIP(cuThreadExchangeStreamCaptureMode((CUstreamCaptureMode *) mode));
}

hipError_t hipEventCreate(hipEvent_t *event)
{
    return HIP(cuEventCreate((CUevent *) event, 0));
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream)
{
    return HIP(cuEventRecord((CUevent) event, (CUstream) stream));
}

hipError_t hipEventQuery(hipEvent_t event)
{
    return HIP(cuEventQuery((CUevent) event));
}

hipError_t hipEventElapsedTime(float *ms, hipEvent_t begin, hipEvent_t end)
{
    return HIP(cuEventElapsedTime(ms, (CUevent) begin, (CUevent) end));
}
