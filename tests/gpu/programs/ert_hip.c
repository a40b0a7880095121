/* The part of HIP that `timemory ert` calls, over the simulated GPU. The types are from HIP's own
 * header. Load this late, so that the command finds no CUDA first. */
#define __HIP_PLATFORM_AMD__
#include <cuda.h>
#include <hip/hip_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../../src/ert/gpu/launch.h"

#define AS(name, result, ...)         \
    hipError_t name(__VA_ARGS__)      \
    {                                 \
        return (hipError_t) (result); \
    }

static _Noreturn void forbid(const char *what)
{
    fprintf(stderr, "simulated HIP: %s\n", what);
    abort();
}

static CUdevice_attribute cuda_attribute(hipDeviceAttribute_t attribute)
{
    switch (attribute) {
    case hipDeviceAttributeMultiprocessorCount:
        return CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
    case hipDeviceAttributeMaxThreadsPerMultiProcessor:
        return CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR;
    case hipDeviceAttributeMaxThreadsPerBlock:
        return CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK;
    case hipDeviceAttributeL2CacheSize:
        return CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE;
    default:
        forbid("an unknown attribute is asked for");
    }
}

static CUresult set_device(int device)
{
    CUcontext context;
    return cuDevicePrimaryCtxRetain(&context, device) ?: cuCtxSetCurrent(context);
}

static const void *bundle(const char *image)
{
    if (strncmp(image, "__CLANG_OFFLOAD_BUNDLE__", 24) != 0 && strncmp(image, "CCOB", 4) != 0)
        forbid("the module is no bundle of code objects");
    return image;
}

static void **arguments_in(void **parameters, void **extra)
{
    if (parameters || extra[0] != HIP_LAUNCH_PARAM_BUFFER_POINTER ||
        extra[2] != HIP_LAUNCH_PARAM_BUFFER_SIZE || extra[4] != HIP_LAUNCH_PARAM_END ||
        *(size_t *) extra[3] != sizeof(struct tim_gpu_launch))
        forbid("the arguments are not passed as HIP documents");
    return &extra[1];
}

const char *hipGetErrorName(hipError_t error)
{
    return error ? "hipErrorSimulated" : "hipSuccess";
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
AS(hipInit, cuInit(flags), unsigned flags)
AS(hipGetDeviceCount, cuDeviceGetCount(count), int *count)
AS(hipDeviceGet, cuDeviceGet(device, index), hipDevice_t *device, int index)
AS(hipSetDevice, set_device(device), int device)
AS(hipDeviceGetName, cuDeviceGetName(name, size, device), char *name, int size, hipDevice_t device)
AS(hipDeviceGetAttribute, cuDeviceGetAttribute(value, cuda_attribute(attribute), device),
   int *value, hipDeviceAttribute_t attribute, int device)
AS(hipModuleLoadData, cuModuleLoadData((CUmodule *) module, bundle(image)), hipModule_t *module,
   const void *image)
AS(hipModuleGetFunction, cuModuleGetFunction((CUfunction *) function, (CUmodule) module, name),
   hipFunction_t *function, hipModule_t module, const char *name)
AS(hipModuleUnload, cuModuleUnload((CUmodule) module), hipModule_t module)
AS(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor,
   cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (CUfunction) function, size, shared),
   int *blocks, hipFunction_t function, int size, size_t shared)
AS(hipModuleLaunchKernel,
   cuLaunchKernel((CUfunction) function, gx, gy, gz, bx, by, bz, shared, (CUstream) stream,
                  arguments_in(parameters, extra), NULL),
   hipFunction_t function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
   unsigned bz, unsigned shared, hipStream_t stream, void **parameters, void **extra)
AS(hipMemGetInfo, cuMemGetInfo(unused, total), size_t *unused, size_t *total)
AS(hipMalloc, cuMemAlloc((CUdeviceptr *) pointer, size), void **pointer, size_t size)
AS(hipMemcpyDtoH, cuMemcpyDtoH(to, (CUdeviceptr) from, size), void *to, hipDeviceptr_t from,
   size_t size)
AS(hipFree, cuMemFree((CUdeviceptr) pointer), void *pointer)
AS(hipStreamCreateWithFlags, cuStreamCreate((CUstream *) stream, flags), hipStream_t *stream,
   unsigned flags)
AS(hipStreamWaitEvent, cuStreamWaitEvent((CUstream) stream, (CUevent) event, flags),
   hipStream_t stream, hipEvent_t event, unsigned flags)
AS(hipStreamSynchronize, cuStreamSynchronize((CUstream) stream), hipStream_t stream)
AS(hipStreamDestroy, cuStreamDestroy((CUstream) stream), hipStream_t stream)
AS(hipEventCreateWithFlags, cuEventCreate((CUevent *) event, flags), hipEvent_t *event,
   unsigned flags)
AS(hipEventRecord, cuEventRecord((CUevent) event, (CUstream) stream), hipEvent_t event,
   hipStream_t stream)
AS(hipEventElapsedTime, cuEventElapsedTime(ms, (CUevent) start, (CUevent) end), float *ms,
   hipEvent_t start, hipEvent_t end)
AS(hipEventDestroy, cuEventDestroy((CUevent) event), hipEvent_t event)
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
