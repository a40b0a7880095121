/* Devices and contexts. */
#include <stdio.h>

#include <cudaProfiler.h>

#include "calls.h"

enum {
    DEEPEST = 16
};

static struct CUctx_st primaries[SIM_MOST_DEVICES];
static __thread CUcontext stack[DEEPEST];
static __thread unsigned depth;

CUresult cuDeviceGetName(char *name, int size, CUdevice device)
{
    return DRIVER(cuDeviceGetName, (snprintf(name, size, "Simulated GPU"), CUDA_SUCCESS), name,
                  size, device);
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device)
{
    return DRIVER(cuDeviceTotalMem_v2, GIVE(bytes, (size_t) 1 << 30), bytes, device);
}

static CUresult attribute_of(int *value, CUdevice_attribute attribute)
{
    static const int values[CU_DEVICE_ATTRIBUTE_MAX] = {
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = 9,
        [CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = 4,
        [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = 1024,
        [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR] = 2048,
        [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR] = 64 << 10,
        [CU_DEVICE_ATTRIBUTE_WARP_SIZE] = 32,
        [CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE] = 4 << 20,
        [CU_DEVICE_ATTRIBUTE_CLOCK_RATE] = 1000000,
        [CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE] = 1000000,
        [CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH] = 512,
    };
    return attribute < CU_DEVICE_ATTRIBUTE_MAX ? GIVE(value, values[attribute])
                                               : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    return DRIVER(cuDeviceGetAttribute, attribute_of(value, attribute), value, attribute, device);
}

CUcontext sim_current_context(void)
{
    CUcontext top = depth ? stack[depth - 1] : NULL;
    return top && __atomic_load_n(&top->is_alive, __ATOMIC_ACQUIRE) ? top : NULL;
}

static CUresult push(CUcontext context)
{
    bool is_primary = context >= primaries && context < primaries + SIM_MOST_DEVICES;
    if (!context || (!context->is_alive && !is_primary) || depth == DEEPEST)
        sim_forbid("a context that does not exist is made current");
    stack[depth++] = context;
    return CUDA_SUCCESS;
}

static CUresult open_context(CUcontext context, CUdevice device, CUcontext *result)
{
    static uint32_t ids;
    sim_lock();
    bool is_new = !context->is_alive;
    context->retains++;
    if (is_new) {
        context->id = ++ids;
        context->device = device;
        context->legacy = sim_new_stream(context, true);
        __atomic_store_n(&context->is_alive, true, __ATOMIC_RELEASE);
    }
    sim_unlock();
    if (is_new)
        sim_tell_context(context, true);
    return GIVE(result, context);
}

static CUresult close_context(CUcontext context)
{
    sim_lock();
    bool was_alive = context->is_alive;
    sim_wait_for_context(context);
    sim_unlock();
    if (was_alive)
        sim_tell_context(context, false);
    sim_lock();
    __atomic_store_n(&context->is_alive, false, __ATOMIC_RELEASE);
    sim_unlock();
    return CUDA_SUCCESS;
}

void sim_destroy_context(CUcontext context)
{
    close_context(context);
}

void sim_reset_device(CUdevice device)
{
    close_context(&primaries[device]);
}

#define IF_INITIALIZED(result) (sim_state() ? sim_state() : (result))

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    return DRIVER_UNLOCKED(cuDevicePrimaryCtxRetain,
                           IF_INITIALIZED(open_context(&primaries[device], device, context)),
                           context, device);
}

static CUresult release(CUcontext context)
{
    sim_lock();
    if (!context->retains)
        sim_forbid("a primary context is released that was not retained");
    bool is_last = --context->retains == 0;
    sim_unlock();
    return is_last ? close_context(context) : CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device)
{
    return DRIVER_UNLOCKED(cuDevicePrimaryCtxRelease_v2,
                           IF_INITIALIZED(release(&primaries[device])), device);
}

CUresult cuDevicePrimaryCtxReset(CUdevice device)
{
    return DRIVER_UNLOCKED(cuDevicePrimaryCtxReset_v2,
                           IF_INITIALIZED(close_context(&primaries[device])), device);
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *active)
{
    return DRIVER(cuDevicePrimaryCtxGetState,
                  (*flags = 0, GIVE(active, primaries[device].is_alive)), device, flags, active);
}

static CUresult create(CUcontext *context, CUdevice device)
{
    open_context(sim_allocate(sizeof **context), device, context);
    return push(*context);
}

CUresult cuCtxCreate(CUcontext *context, CUctxCreateParams *options, unsigned flags,
                     CUdevice device)
{
    return DRIVER_UNLOCKED(cuCtxCreate_v4, IF_INITIALIZED(create(context, device)), context,
                           options, flags, device);
}

static CUresult destroy(CUcontext context)
{
    close_context(context);
    depth -= depth && stack[depth - 1] == context;
    return CUDA_SUCCESS;
}

CUresult cuCtxDestroy(CUcontext context)
{
    return DRIVER_UNLOCKED(cuCtxDestroy_v2, IF_INITIALIZED(destroy(context)), context);
}

CUresult cuCtxPushCurrent(CUcontext context)
{
    return DRIVER(cuCtxPushCurrent_v2, push(context), context);
}

static CUresult pop(CUcontext *context)
{
    if (!depth)
        return CUDA_ERROR_INVALID_CONTEXT;
    depth--;
    return context ? GIVE(context, stack[depth]) : CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *context)
{
    return DRIVER(cuCtxPopCurrent_v2, pop(context), context);
}

CUresult cuCtxSetCurrent(CUcontext context)
{
    return DRIVER(cuCtxSetCurrent, (pop(NULL), context ? push(context) : CUDA_SUCCESS), context);
}

/* A context that has been reset stays current. */
CUresult cuCtxGetCurrent(CUcontext *context)
{
    return DRIVER(cuCtxGetCurrent, GIVE(context, depth ? stack[depth - 1] : NULL), context);
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    return DRIVER(cuCtxGetDevice, IN_CONTEXT(GIVE(device, sim_current_context()->device)), device);
}

static CUresult id_of(CUcontext context, unsigned long long *id)
{
    if (!context && !depth)
        return CUDA_ERROR_INVALID_CONTEXT;
    if (context && !context->is_alive)
        sim_forbid("the handle of a context that has ended is used");
    context = context ? context : stack[depth - 1];
    return context->is_alive ? GIVE(id, context->id) : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

CUresult cuCtxGetId(CUcontext context, unsigned long long *id)
{
    return DRIVER(cuCtxGetId, id_of(context, id), context, id);
}

CUresult cuCtxSynchronize(void)
{
    return DRIVER_VOID(cuCtxSynchronize,
                       IN_CONTEXT((sim_wait_for_context(sim_current_context()), CUDA_SUCCESS)));
}

CUresult cuProfilerStart(void)
{
    return DRIVER_VOID(cuProfilerStart, IN_CONTEXT(CUDA_SUCCESS));
}

CUresult cuProfilerStop(void)
{
    return DRIVER_VOID(cuProfilerStop, IN_CONTEXT(CUDA_SUCCESS));
}
