/* A stand-in for HIP's allocators. It gives the lowest free address, and has no memory behind it.
 */
#include <stdbool.h>
#include <stdint.h>

#define __HIP_PLATFORM_AMD__ /* NOLINT(bugprone-reserved-identifier) */
#include <hip/hip_runtime_api.h>

#define SLOTS 16
#define SLOT_SIZE ((uintptr_t) 1 << 32)

static bool is_taken[SLOTS];

hipError_t hipMalloc(void **ptr, size_t size)
{
    for (uintptr_t i = 1; i < SLOTS && size < SLOT_SIZE; i++) {
        if (!__atomic_exchange_n(&is_taken[i], true, __ATOMIC_ACQ_REL)) {
            *ptr = (void *) (i * SLOT_SIZE);
            return hipSuccess;
        }
    }
    return hipErrorOutOfMemory;
}

hipError_t hipFree(void *ptr)
{
    uintptr_t address = (uintptr_t) ptr;
    if (address % SLOT_SIZE)
        return hipErrorInvalidValue;
    __atomic_store_n(&is_taken[address / SLOT_SIZE], false, __ATOMIC_RELEASE);
    return hipSuccess;
}

hipError_t hipMallocManaged(void **dev_ptr, size_t size, unsigned flags)
{
    return flags == hipMemAttachGlobal ? hipMalloc(dev_ptr, size) : hipErrorInvalidValue;
}

hipError_t hipMallocAsync(void **dev_ptr, size_t size, hipStream_t stream)
{
    return stream ? hipErrorInvalidValue : hipMalloc(dev_ptr, size);
}

hipError_t hipFreeAsync(void *dev_ptr, hipStream_t stream)
{
    return stream ? hipErrorInvalidValue : hipFree(dev_ptr);
}

hipError_t hipMallocPitch(void **ptr, size_t *pitch, size_t width, size_t height)
{
    *pitch = (width + 99) / 100 * 100;
    return hipMalloc(ptr, *pitch * height);
}

hipError_t hipGetDevice(int *deviceId)
{
    *deviceId = 0;
    return hipSuccess;
}

hipError_t hipDeviceReset(void)
{
    return hipSuccess;
}
