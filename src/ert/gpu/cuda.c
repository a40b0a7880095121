/* NVIDIA's devices, through the driver alone. */
#include "ert/gpu/runtime.h"

#ifdef KERNELS_FILE

#include <stdio.h>
#include <string.h>

#include "cuda/driver.h"
#include "os/compiler.h"

#define VENDOR "CUDA"
#define IMAGE tim_gpu_cuda_image

typedef CUresult gpuError;
typedef CUdevice gpuDevice;
typedef CUmodule gpuModule;
typedef CUfunction gpuFunction;
typedef CUdeviceptr gpuPointer;
typedef CUstream gpuStream;
typedef CUevent gpuEvent;

#define gpuErrorNoDevice CUDA_ERROR_NO_DEVICE
#define gpuStreamNonBlocking CU_STREAM_NON_BLOCKING
#define gpuEventDisableTiming CU_EVENT_DISABLE_TIMING
#define gpuMultiprocessors CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT
#define gpuThreadsPerMultiprocessor CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR
#define gpuThreadsPerBlock CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK
#define gpuL2Bytes CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE

/* clang-format off */
#define CALLS(X) \
    X(Init, cuInit) \
    X(DeviceGetCount, cuDeviceGetCount) \
    X(DeviceGet, cuDeviceGet) \
    X(DeviceGetName, cuDeviceGetName) \
    X(DeviceGetAttribute, cuDeviceGetAttribute) \
    X(ModuleLoadData, cuModuleLoadData) \
    X(ModuleGetFunction, cuModuleGetFunction) \
    X(ModuleUnload, cuModuleUnload) \
    X(Occupancy, cuOccupancyMaxActiveBlocksPerMultiprocessor) \
    X(LaunchKernel, cuLaunchKernel) \
    X(MemGetInfo, cuMemGetInfo) \
    X(MemAlloc, cuMemAlloc) \
    X(MemcpyDtoH, cuMemcpyDtoH) \
    X(MemFree, cuMemFree) \
    X(StreamCreate, cuStreamCreate) \
    X(StreamWaitEvent, cuStreamWaitEvent) \
    X(StreamSynchronize, cuStreamSynchronize) \
    X(StreamDestroy, cuStreamDestroy) \
    X(EventCreate, cuEventCreate) \
    X(EventRecord, cuEventRecord) \
    X(EventElapsedTime, cuEventElapsedTime) \
    X(EventDestroy, cuEventDestroy) \
    X(GetErrorName, cuGetErrorName) \
    X(RetainContext, cuDevicePrimaryCtxRetain) \
    X(SetContext, cuCtxSetCurrent) \
    X(ReleaseContext, cuDevicePrimaryCtxRelease)
/* clang-format on */

#define LIBRARY TIM_CUDA_DRIVER

#include "ert/gpu/runtime.def"

static const char *remedy_for(CUresult error)
{
    switch (error) {
    case CUDA_ERROR_NO_DEVICE:
        return "; there is no NVIDIA GPU, or CUDA_VISIBLE_DEVICES hides it";
    case CUDA_ERROR_STUB_LIBRARY:
        return "; take the toolkit's stubs folder out of LD_LIBRARY_PATH";
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
    case CUDA_ERROR_INVALID_IMAGE:
        return "; build timemory with a toolkit that suits this device and driver";
    case CUDA_ERROR_OUT_OF_MEMORY:
        return "; another program may be using the device";
    default:
        return "";
    }
}

static const char *name_of(CUresult error)
{
    const char *name;
    return api.GetErrorName(error, &name) == CUDA_SUCCESS ? name : NULL;
}

static CUresult enter(CUdevice device)
{
    CUcontext context;
    CUresult error = api.RetainContext(&context, device);
    return error ? error : api.SetContext(context);
}

static void leave(CUdevice device)
{
    api.SetContext(NULL);
    api.ReleaseContext(device);
}

static CUresult launch_kernel(CUfunction function, CUstream stream, unsigned blocks,
                              struct tim_gpu_launch *launch)
{
    void *arguments[] = { launch };
    return api.LaunchKernel(function, blocks, 1, 1, launch->block_size, 1, 1, 0, stream, arguments,
                            NULL);
}

const struct tim_gpu_runtime tim_gpu_cuda = { FUNCTIONS };

#else

#include "build_options.h"

static const char *count_devices(unsigned *devices)
{
    *devices = 0;
    return "this build has no kernels for it: " TIM_ERT_CUDA_REASON;
}

const struct tim_gpu_runtime tim_gpu_cuda = { .name = "CUDA", .count = count_devices };

#endif
