/* Each function of the runtime is one of the driver, after the start that CUDA puts off. */
#include <stdlib.h>
#include <string.h>

#include "runtime.h"

static __thread cudaError_t last_error;
static __thread int device;
static _Atomic bool is_unloading;
static _Atomic bool is_retained[SIM_MOST_DEVICES];

static void unload(void)
{
    is_unloading = true;
    for (int i = 0; i < SIM_MOST_DEVICES; i++) {
        if (is_retained[i])
            cuDevicePrimaryCtxReset(i);
    }
}

static CUresult initialize(void)
{
    static bool is_registered;
    CUresult result = is_unloading  ? CUDA_ERROR_DEINITIALIZED
                      : sim_state() ? cuInit(0)
                                    : CUDA_SUCCESS;
    if (result == CUDA_SUCCESS && !__atomic_exchange_n(&is_registered, true, __ATOMIC_RELAXED))
        atexit(unload);
    return result;
}

static CUresult use(int ordinal)
{
    CUcontext context;
    CUresult result = cuDeviceGet(&device, ordinal) ?: cuDevicePrimaryCtxRetain(&context, device) ?: cuCtxSetCurrent(context);
    if (result == CUDA_SUCCESS)
        is_retained[device] = true;
    return result;
}

CUresult sim_runtime_start(void)
{
    return initialize() ?: sim_current_context() ? CUDA_SUCCESS : use(device);
}

cudaError_t sim_runtime_result(int result)
{
    if (result != cudaSuccess && result != cudaErrorNotReady)
        last_error = (cudaError_t) result;
    return (cudaError_t) result;
}

cudaError_t cudaPeekAtLastError(void)
{
    return last_error;
}

cudaError_t cudaGetLastError(void)
{
    cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
}

const char *cudaGetErrorName(cudaError_t error)
{
    const char *name;
    return cuGetErrorName((CUresult) error, &name) ? "unrecognized error code" : name;
}

const char *cudaGetErrorString(cudaError_t error)
{
    return cudaGetErrorName(error);
}

cudaError_t cudaDriverGetVersion(int *version)
{
    return (cudaError_t) cuDriverGetVersion(version);
}

cudaError_t cudaRuntimeGetVersion(int *version)
{
    return (cudaError_t) GIVE(version, CUDART_VERSION);
}

#define WITHOUT_CONTEXT(name, version, result, ...)                                      \
    RUNTIME_AS(name, version, name##_##version##_params, NULL, initialize() ?: (result), \
               __VA_ARGS__)

cudaError_t cudaGetDeviceCount(int *count)
{
    *count = 0;
    return WITHOUT_CONTEXT(cudaGetDeviceCount, v3020, cuDeviceGetCount(count), count);
}

cudaError_t cudaSetDevice(int ordinal)
{
    return WITHOUT_CONTEXT(cudaSetDevice, v3020, use(ordinal), ordinal);
}

cudaError_t cudaGetDevice(int *ordinal)
{
    CUcontext context = sim_current_context();
    return WITHOUT_CONTEXT(cudaGetDevice, v3020, GIVE(ordinal, context ? context->device : device),
                           ordinal);
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int ordinal)
{
    return WITHOUT_CONTEXT(cudaDeviceGetAttribute, v5000,
                           cuDeviceGetAttribute(value, (CUdevice_attribute) attribute, ordinal),
                           value, attribute, ordinal);
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *about, int ordinal)
{
#define ASK(field, name) cuDeviceGetAttribute(&about->field, CU_DEVICE_ATTRIBUTE_##name, ordinal)
    memset(about, 0, sizeof *about);
    return sim_runtime_result(
        initialize() || cuDeviceGetName(about->name, sizeof about->name, ordinal) ||
        cuDeviceTotalMem(&about->totalGlobalMem, ordinal) || ASK(major, COMPUTE_CAPABILITY_MAJOR) ||
        ASK(multiProcessorCount, MULTIPROCESSOR_COUNT) || ASK(warpSize, WARP_SIZE) ||
        ASK(maxThreadsPerBlock, MAX_THREADS_PER_BLOCK) || ASK(l2CacheSize, L2_CACHE_SIZE) ||
        ASK(maxThreadsPerMultiProcessor, MAX_THREADS_PER_MULTIPROCESSOR));
}

cudaError_t cudaDeviceSynchronize(void)
{
    return RUNTIME_AS(cudaDeviceSynchronize, v3020, int, NULL, STARTED(cuCtxSynchronize()), 0);
}

cudaError_t cudaDeviceReset(void)
{
    return RUNTIME_AS(cudaDeviceReset, v3020, int, NULL,
                      initialize() ?: cuDevicePrimaryCtxReset(device), 0);
}

cudaError_t cudaMalloc(void **pointer, size_t size)
{
    return RUNTIME(cudaMalloc, v3020, cuMemAlloc((CUdeviceptr *) pointer, size), pointer, size);
}

cudaError_t cudaMallocManaged(void **pointer, size_t size, unsigned flags)
{
    return RUNTIME(cudaMallocManaged, v6000,
                   cuMemAllocManaged((CUdeviceptr *) pointer, size, flags), pointer, size, flags);
}

cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t stream)
{
    return RUNTIME(cudaMallocAsync, v11020, cuMemAllocAsync((CUdeviceptr *) pointer, size, stream),
                   pointer, size, stream);
}

cudaError_t cudaMallocHost(void **pointer, size_t size)
{
    return RUNTIME(cudaMallocHost, v3020, cuMemHostAlloc(pointer, size, 0), pointer, size);
}

cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags)
{
    return RUNTIME(cudaHostAlloc, v3020, cuMemHostAlloc(pointer, size, flags), pointer, size,
                   flags);
}

cudaError_t cudaFree(void *pointer)
{
    return RUNTIME(cudaFree, v3020, pointer ? cuMemFree((CUdeviceptr) pointer) : CUDA_SUCCESS,
                   pointer);
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream)
{
    return RUNTIME(cudaFreeAsync, v11020, cuMemFreeAsync((CUdeviceptr) pointer, stream), pointer,
                   stream);
}

cudaError_t cudaFreeHost(void *pointer)
{
    return RUNTIME(cudaFreeHost, v3020, cuMemFreeHost(pointer), pointer);
}

cudaError_t cudaMemGetInfo(size_t *unused, size_t *total)
{
    return RUNTIME(cudaMemGetInfo, v3020, cuMemGetInfo(unused, total), unused, total);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind)
{
    return RUNTIME(cudaMemcpy, v3020, cuMemcpy((CUdeviceptr) to, (CUdeviceptr) from, size), to,
                   from, size, kind);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    return RUNTIME(cudaMemcpyAsync, v3020,
                   cuMemcpyAsync((CUdeviceptr) to, (CUdeviceptr) from, size, stream), to, from,
                   size, kind, stream);
}

cudaError_t cudaMemset(void *to, int value, size_t size)
{
    return RUNTIME(cudaMemset, v3020, cuMemsetD8((CUdeviceptr) to, value, size), to, value, size);
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t size, cudaStream_t stream)
{
    return RUNTIME(cudaMemsetAsync, v3020, cuMemsetD8Async((CUdeviceptr) to, value, size, stream),
                   to, value, size, stream);
}

cudaError_t cudaStreamCreate(cudaStream_t *stream)
{
    return RUNTIME(cudaStreamCreate, v3020, cuStreamCreate(stream, 0), stream);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags)
{
    return RUNTIME(cudaStreamCreateWithFlags, v5000, cuStreamCreate(stream, flags), stream, flags);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    return RUNTIME(cudaStreamDestroy, v5050, cuStreamDestroy(stream), stream);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    return RUNTIME(cudaStreamSynchronize, v3020, cuStreamSynchronize(stream), stream);
}

cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    return RUNTIME(cudaStreamQuery, v3020, cuStreamQuery(stream), stream);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags)
{
    return RUNTIME(cudaStreamWaitEvent, v3020, cuStreamWaitEvent(stream, event, flags), stream,
                   event, flags);
}

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    return RUNTIME(cudaEventCreate, v3020, cuEventCreate(event, 0), event);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags)
{
    return RUNTIME(cudaEventCreateWithFlags, v3020, cuEventCreate(event, flags), event, flags);
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    return RUNTIME(cudaEventDestroy, v3020, cuEventDestroy(event), event);
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    return RUNTIME(cudaEventRecord, v3020, cuEventRecord(event, stream), event, stream);
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
    return RUNTIME(cudaEventQuery, v3020, cuEventQuery(event), event);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    return RUNTIME(cudaEventSynchronize, v3020, cuEventSynchronize(event), event);
}

cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end)
{
    return sim_runtime_result(STARTED(cuEventElapsedTime(ms, start, end)));
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode)
{
    return RUNTIME(cudaStreamBeginCapture, v10000,
                   cuStreamBeginCapture(stream, (CUstreamCaptureMode) mode), stream, mode);
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph)
{
    return RUNTIME(cudaStreamEndCapture, v10000, cuStreamEndCapture(stream, graph), stream, graph);
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph,
                                 unsigned long long flags)
{
    return RUNTIME(cudaGraphInstantiate, v12000,
                   cuGraphInstantiateWithFlags(executable, graph, flags), executable, graph, flags);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream)
{
    return RUNTIME(cudaGraphLaunch, v10000, cuGraphLaunch(executable, stream), executable, stream);
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph)
{
    return RUNTIME(cudaGraphDestroy, v10000, cuGraphDestroy(graph), graph);
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable)
{
    return RUNTIME(cudaGraphExecDestroy, v10000, cuGraphExecDestroy(executable), executable);
}
