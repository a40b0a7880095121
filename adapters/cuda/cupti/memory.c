/* cuda_memory. Every runtime, static or not, allocates through the driver, so only the driver's
 * calls are followed and each block counts once. CUPTI's activity records would not do: they come
 * in any order, and a peak needs the true one. */
#include "cuda/cupti/memory.h"

#include "common/device_memory.h"
#include "cuda/cupti/injection.h"
#include "cuda/cupti/session.h"

#define ID(function) CUPTI_DRIVER_TRACE_CBID_##function

/* NULL for a function that is not followed. */
static const char *label_of(CUpti_CallbackId id)
{
    switch (id) {
    case ID(cuMemAlloc_v2):
        return "cuMemAlloc";
    case ID(cuMemAllocPitch_v2):
        return "cuMemAllocPitch";
    case ID(cuMemAllocManaged):
        return "cuMemAllocManaged";
    case ID(cuMemAllocAsync):
    case ID(cuMemAllocAsync_ptsz):
        return "cuMemAllocAsync";
    case ID(cuMemAllocFromPoolAsync):
    case ID(cuMemAllocFromPoolAsync_ptsz):
        return "cuMemAllocFromPoolAsync";
    case ID(cuMemFree_v2):
        return "cuMemFree";
    case ID(cuMemFreeAsync):
    case ID(cuMemFreeAsync_ptsz):
        return "cuMemFreeAsync";
    case ID(cuMemCreate):
        return "cuMemCreate";
    default:
        return NULL;
    }
}

static bool wants(CUpti_CallbackDomain domain, CUpti_CallbackId id, const char *name)
{
    (void) name;
    return domain == CUPTI_CB_DOMAIN_RESOURCE
               ? id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING
               : domain == CUPTI_CB_DOMAIN_DRIVER_API && label_of(id);
}

static bool has_succeeded(const CUpti_CallbackData *call)
{
    return call->callbackSite == CUPTI_API_EXIT &&
           *(const CUresult *) call->functionReturnValue == CUDA_SUCCESS;
}

/* `correlationData` would be shared with the other listeners. */
static void follow_free(CUpti_CallbackId id, const CUpti_CallbackData *call, CUdeviceptr address)
{
    static __thread struct tim_device_block *block;

    if (call->callbackSite == CUPTI_API_ENTER) {
        block = tim_device_freeing(address);
    } else {
        tim_device_freed(label_of(id), block, has_succeeded(call));
        block = NULL;
    }
}

#define PARAMETERS(function) ((const function##_params *) call->functionParams)
#define FREES(function)                                    \
    case ID(function):                                     \
        follow_free(id, call, PARAMETERS(function)->dptr); \
        break
#define ALLOCATES(function, bytes, owner)                                          \
    case ID(function):                                                             \
        if (has_succeeded(call))                                                   \
            tim_device_allocated(label_of(id), *PARAMETERS(function)->dptr, bytes, \
                                 (uintptr_t) (owner));                             \
        break
#define ALLOCATES_ITS_SIZE(function, owner) \
    ALLOCATES(function, PARAMETERS(function)->bytesize, owner)

/* A pool's blocks outlive the context that asked for them. */
static void follow_call(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    switch (id) {
        ALLOCATES_ITS_SIZE(cuMemAlloc_v2, call->context);
        ALLOCATES_ITS_SIZE(cuMemAllocManaged, call->context);
        ALLOCATES_ITS_SIZE(cuMemAllocAsync, NULL);
        ALLOCATES_ITS_SIZE(cuMemAllocAsync_ptsz, NULL);
        ALLOCATES_ITS_SIZE(cuMemAllocFromPoolAsync, NULL);
        ALLOCATES_ITS_SIZE(cuMemAllocFromPoolAsync_ptsz, NULL);
        ALLOCATES(cuMemAllocPitch_v2,
                  *PARAMETERS(cuMemAllocPitch_v2)->pPitch * PARAMETERS(cuMemAllocPitch_v2)->Height,
                  call->context);
        FREES(cuMemFree_v2);
        FREES(cuMemFreeAsync);
        FREES(cuMemFreeAsync_ptsz);
    default:
        if (has_succeeded(call))
            tim_recorder()->warn("cuda_memory leaves out the memory that comes from %s",
                                 label_of(id));
    }
}

static void follow(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API)
        follow_call(id, data);
    else if (((const CUpti_ResourceData *) data)->context)
        tim_device_owner_ended((uintptr_t) ((const CUpti_ResourceData *) data)->context);
}

static bool is_waiting;

const char *tim_cuda_memory_start(void)
{
    static struct tim_cupti_listener listener = { .wants = wants, .call = follow };

    if (!__atomic_exchange_n(&is_waiting, false, __ATOMIC_SEQ_CST))
        return NULL;
    timemory_gotcha_suppress(true);
    const char *reason = tim_cupti_listen(&listener);
    timemory_gotcha_suppress(false);
    return reason;
}

static const char *prepare(struct timemory_component *component)
{
    tim_device_memory_begin(component, tim_cupti_is_usable);
    __atomic_store_n(&is_waiting, true, __ATOMIC_SEQ_CST);
    return tim_injection_is_ahead() ? NULL : tim_cuda_memory_start();
}

const struct timemory_adapted tim_cuda_memory = {
    .component = { .name = "cuda_memory",
                   .unavailable = tim_cupti_unavailable,
                   TIM_COUNTS_DEVICE_MEMORY },
    .prepare = prepare,
};
