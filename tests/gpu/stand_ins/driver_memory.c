/* Allocations, copies and memsets. */
#include <sys/mman.h>

#include "calls.h"

#define CAPACITY ((size_t) 1 << 30)

struct block {
    char *start;
    size_t size;
    bool is_on_device;
    struct block *next;
    CUcontext context;
    uint32_t context_id;
};

static struct block *blocks;
static size_t used;

bool sim_is_device_memory(const void *address)
{
    bool is_found = false;
    sim_lock();
    for (const struct block *block = blocks; block; block = block->next)
        is_found |=
            block->is_on_device && (uintptr_t) address - (uintptr_t) block->start < block->size;
    sim_unlock();
    return is_found;
}

static CUresult allocate(void *result, size_t size, bool is_on_device)
{
    CUcontext context = sim_current_context();
    if (!context)
        return CUDA_ERROR_INVALID_CONTEXT;
    if (!size)
        return CUDA_ERROR_INVALID_VALUE;
    if (size > CAPACITY - used)
        return CUDA_ERROR_OUT_OF_MEMORY;
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return CUDA_ERROR_OUT_OF_MEMORY;
    struct block *block = sim_allocate(sizeof *block);
    *block = (struct block){ start, size, is_on_device, blocks, context, context->id };
    blocks = block;
    used += size;
    __builtin_memcpy(result, &start, sizeof start);
    return CUDA_SUCCESS;
}

static CUresult release(uintptr_t start)
{
    for (struct block **at = &blocks; *at; at = &(*at)->next) {
        if ((uintptr_t) (*at)->start == start) {
            munmap((*at)->start, (*at)->size);
            used -= (*at)->size;
            return GIVE(at, (*at)->next);
        }
    }
    return start ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

#define UNSAFE(result) (sim_check_unsafe(__func__), result)

CUresult cuMemAlloc(CUdeviceptr *pointer, size_t size)
{
    return DRIVER(cuMemAlloc_v2, UNSAFE(allocate(pointer, size, true)), pointer, size);
}

CUresult cuMemAllocManaged(CUdeviceptr *pointer, size_t size, unsigned flags)
{
    return DRIVER(cuMemAllocManaged, UNSAFE(allocate(pointer, size, true)), pointer, size, flags);
}

CUresult cuMemAllocAsync(CUdeviceptr *pointer, size_t size, CUstream stream)
{
    return DRIVER(cuMemAllocAsync, allocate(pointer, size, true), pointer, size, stream);
}

CUresult cuMemHostAlloc(void **pointer, size_t size, unsigned flags)
{
    return DRIVER(cuMemHostAlloc, UNSAFE(allocate(pointer, size, false)), pointer, size, flags);
}

CUresult cuMemFree(CUdeviceptr pointer)
{
    return DRIVER(cuMemFree_v2, UNSAFE(release(pointer)), pointer);
}

CUresult cuMemFreeAsync(CUdeviceptr pointer, CUstream stream)
{
    return DRIVER(cuMemFreeAsync, release(pointer), pointer, stream);
}

CUresult cuMemFreeHost(void *pointer)
{
    return DRIVER(cuMemFreeHost, UNSAFE(release((uintptr_t) pointer)), pointer);
}

static CUresult describe(void *result, CUpointer_attribute attribute, uintptr_t start)
{
    const struct block *block = blocks;
    while (block && (uintptr_t) block->start != start)
        block = block->next;
    if (!block || !block->context->is_alive || block->context->id != block->context_id)
        return CUDA_ERROR_INVALID_VALUE;
    if (attribute == CU_POINTER_ATTRIBUTE_CONTEXT)
        return GIVE((CUcontext *) result, block->context);
    return attribute == CU_POINTER_ATTRIBUTE_BUFFER_ID
               ? GIVE((unsigned long long *) result, (uintptr_t) block)
               : CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuPointerGetAttribute(void *result, CUpointer_attribute attribute, CUdeviceptr pointer)
{
    return DRIVER(cuPointerGetAttribute, describe(result, attribute, pointer), result, attribute,
                  pointer);
}

CUresult cuMemGetInfo(size_t *unused, size_t *total)
{
    return DRIVER(cuMemGetInfo_v2, IN_CONTEXT((*total = CAPACITY, GIVE(unused, CAPACITY - used))),
                  unused, total);
}

static CUresult copy(uintptr_t to, uintptr_t from, size_t size, CUstream stream, bool waits)
{
    struct sim_work work = {
        SIM_COPY,
        size / 10,
        .to = (void *) to,
        .from = (void *) from,
        .bytes = size,
        .is_from_device = sim_is_device_memory((void *) from),
        .is_to_device = sim_is_device_memory((void *) to),
    };
    CUresult result = sim_submit(stream, &work);
    if (waits && result == CUDA_SUCCESS)
        sim_wait_for_stream(stream);
    return result;
}

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t size)
{
    return DRIVER(cuMemcpy, copy(to, from, size, NULL, true), to, from, size);
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream)
{
    return DRIVER(cuMemcpyAsync, copy(to, from, size, stream, false), to, from, size, stream);
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t size)
{
    return DRIVER(cuMemcpyHtoD_v2, copy(to, (uintptr_t) from, size, NULL, true), to, from, size);
}

CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t size)
{
    return DRIVER(cuMemcpyDtoH_v2, copy((uintptr_t) to, from, size, NULL, true), to, from, size);
}

static CUresult set(CUdeviceptr to, int value, size_t size, CUstream stream)
{
    struct sim_work work = {
        SIM_MEMSET,    size / 10,      .to = (void *) to,
        .bytes = size, .value = value, .is_to_device = true,
    };
    return sim_submit(stream, &work);
}

CUresult cuMemsetD8(CUdeviceptr to, unsigned char value, size_t size)
{
    return DRIVER(cuMemsetD8_v2, set(to, value, size, NULL), to, value, size);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t size, CUstream stream)
{
    return DRIVER(cuMemsetD8Async, set(to, value, size, stream), to, value, size, stream);
}
