/* AMD's devices, through HIP's modules. */
#include "ert/gpu/runtime.h"

#ifdef KERNELS_FILE

#include <hip/hip_runtime_api.h>
#include <stdio.h>
#include <string.h>

#include "common/binding.h"
#include "os/compiler.h"

#define VENDOR "HIP"
#define IMAGE tim_gpu_hip_image
#define INFINITY_CACHE_BYTES (256 << 20)

typedef hipError_t gpuError;
typedef hipDevice_t gpuDevice;
typedef hipModule_t gpuModule;
typedef hipFunction_t gpuFunction;
typedef hipDeviceptr_t gpuPointer;
typedef hipStream_t gpuStream;
typedef hipEvent_t gpuEvent;

#define gpuErrorNoDevice hipErrorNoDevice
#define gpuStreamNonBlocking hipStreamNonBlocking
#define gpuEventDisableTiming hipEventDisableTiming
#define gpuMultiprocessors hipDeviceAttributeMultiprocessorCount
#define gpuThreadsPerMultiprocessor hipDeviceAttributeMaxThreadsPerMultiProcessor
#define gpuThreadsPerBlock hipDeviceAttributeMaxThreadsPerBlock
#define gpuL2Bytes hipDeviceAttributeL2CacheSize

/* clang-format off */
#define CALLS(X) \
    X(Init, hipInit) \
    X(DeviceGetCount, hipGetDeviceCount) \
    X(DeviceGet, hipDeviceGet) \
    X(DeviceGetName, hipDeviceGetName) \
    X(DeviceGetAttribute, hipDeviceGetAttribute) \
    X(ModuleLoadData, hipModuleLoadData) \
    X(ModuleGetFunction, hipModuleGetFunction) \
    X(ModuleUnload, hipModuleUnload) \
    X(Occupancy, hipModuleOccupancyMaxActiveBlocksPerMultiprocessor) \
    X(LaunchKernel, hipModuleLaunchKernel) \
    X(MemGetInfo, hipMemGetInfo) \
    X(MemAlloc, hipMalloc) \
    X(MemcpyDtoH, hipMemcpyDtoH) \
    X(MemFree, hipFree) \
    X(StreamCreate, hipStreamCreateWithFlags) \
    X(StreamWaitEvent, hipStreamWaitEvent) \
    X(StreamSynchronize, hipStreamSynchronize) \
    X(StreamDestroy, hipStreamDestroy) \
    X(EventCreate, hipEventCreateWithFlags) \
    X(EventRecord, hipEventRecord) \
    X(EventElapsedTime, hipEventElapsedTime) \
    X(EventDestroy, hipEventDestroy) \
    X(GetErrorName, hipGetErrorName) \
    X(SetDevice, hipSetDevice)

/* The numbers of the attributes hold within a major version. */
#define SONAME "libamdhip64.so." TEXT_OF(HIP_VERSION_MAJOR)
#define LIBRARY \
    .system = SONAME, .files = SONAME ":" LIBRARY_FOLDER "/" SONAME, \
    .remedy = "install ROCm, or add its libraries to LD_LIBRARY_PATH"
/* clang-format on */

#include "ert/gpu/runtime.def"

static const char *remedy_for(hipError_t error)
{
    switch (error) {
    case hipErrorNoDevice:
    case hipErrorInvalidDevice:
        return "; there is no AMD GPU, /dev/kfd may not be opened, or HIP_VISIBLE_DEVICES hides it";
    case hipErrorNoBinaryForGpu:
    case hipErrorInvalidImage:
    case hipErrorInvalidKernelFile:
        return "; build timemory with this device in TIMEMORY_HIP_ARCHITECTURES";
    case hipErrorOutOfMemory:
        return "; another program may be using the device";
    default:
        return "";
    }
}

static const char *name_of(hipError_t error)
{
    return api.GetErrorName(error);
}

static hipError_t enter(hipDevice_t device)
{
    return api.SetDevice(device);
}

static void leave(hipDevice_t device)
{
    (void) device;
}

/* HIP documents only this way to pass arguments. */
static hipError_t launch_kernel(hipFunction_t function, hipStream_t stream, unsigned blocks,
                                struct tim_gpu_launch *launch)
{
    size_t size = sizeof *launch;
    void *extra[] = { HIP_LAUNCH_PARAM_BUFFER_POINTER, launch, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size,
                      HIP_LAUNCH_PARAM_END };
    return api.LaunchKernel(function, blocks, 1, 1, launch->block_size, 1, 1, 0, stream, NULL,
                            extra);
}

const struct tim_gpu_runtime tim_gpu_hip = { FUNCTIONS,
                                             .hidden_cache_bytes = INFINITY_CACHE_BYTES };

#else

#include "build_options.h"

static const char *count_devices(unsigned *devices)
{
    *devices = 0;
    return "this build has no kernels for it: " TIM_ERT_HIP_REASON;
}

const struct tim_gpu_runtime tim_gpu_hip = { .name = "HIP", .count = count_devices };

#endif
