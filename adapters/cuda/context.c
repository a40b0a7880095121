#include "cuda/context.h"

#include <stdlib.h>

static struct {
    TIM_POINTER_TO(cuCtxGetCurrent);
    TIM_POINTER_TO(cuCtxGetId);
    TIM_POINTER_TO(cuCtxGetDevice);
    TIM_POINTER_TO(cuCtxPushCurrent);
    TIM_POINTER_TO(cuCtxPopCurrent);
    TIM_POINTER_TO(cuDevicePrimaryCtxGetState);
    TIM_POINTER_TO(cuDevicePrimaryCtxRetain);
    TIM_POINTER_TO(cuDevicePrimaryCtxRelease);
    TIM_POINTER_TO(cuMemHostAlloc);
    TIM_POINTER_TO(cuPointerGetAttribute);
    TIM_POINTER_TO(cuThreadExchangeStreamCaptureMode);
} driver;

static struct tim_binding binding = {
    TIM_CUDA_DRIVER,
    TIM_SYMBOLS(TIM_NEEDED(driver, cuCtxGetCurrent), TIM_NEEDED(driver, cuCtxGetId),
                TIM_NEEDED(driver, cuCtxGetDevice), TIM_NEEDED(driver, cuCtxPushCurrent),
                TIM_NEEDED(driver, cuCtxPopCurrent), TIM_NEEDED(driver, cuDevicePrimaryCtxGetState),
                TIM_NEEDED(driver, cuDevicePrimaryCtxRetain),
                TIM_NEEDED(driver, cuDevicePrimaryCtxRelease), TIM_NEEDED(driver, cuMemHostAlloc),
                TIM_NEEDED(driver, cuPointerGetAttribute),
                TIM_NEEDED(driver, cuThreadExchangeStreamCaptureMode)),
};

/* A primary context is asked for by its device. Any other gets a witness: a block that is freed
 * with it, and whose id no later block has. */
struct known {
    uint64_t id;
    CUdevice device;
    bool is_primary;
    CUdeviceptr witness; /* 0 if it has none */
    unsigned long long witness_id;
    struct known *next;
};

static struct known *newest;

const char *tim_cuda_context_bind(void)
{
    return tim_bind(&binding);
}

static const struct known *find(uint64_t id)
{
    const struct known *known = __atomic_load_n(&newest, __ATOMIC_ACQUIRE);
    while (known && known->id != id)
        known = known->next;
    return known;
}

static bool has_id(CUcontext handle, uint64_t expected)
{
    unsigned long long id;
    return driver.cuCtxGetId(handle, &id) == CUDA_SUCCESS && id == expected;
}

bool tim_cuda_has_primary_context(CUdevice device)
{
    unsigned flags;
    int is_active;
    return driver.cuDevicePrimaryCtxGetState(device, &flags, &is_active) == CUDA_SUCCESS &&
           is_active;
}

/* Retaining one that is not active would create it. */
static bool is_primary(CUdevice device, uint64_t id)
{
    CUcontext primary;
    if (!tim_cuda_has_primary_context(device) || driver.cuDevicePrimaryCtxRetain(&primary, device))
        return false;
    bool is_same = has_id(primary, id);
    driver.cuDevicePrimaryCtxRelease(device);
    return is_same;
}

static bool read_block_id(CUdeviceptr block, unsigned long long *id)
{
    return driver.cuPointerGetAttribute(id, CU_POINTER_ATTRIBUTE_BUFFER_ID, block) == CUDA_SUCCESS;
}

/* A green context's blocks belong to the primary one, and so would outlive it. */
static void add_witness(struct known *known, CUcontext current)
{
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    CUcontext owner;
    void *block;

    if (driver.cuThreadExchangeStreamCaptureMode(&mode))
        return;
    if (!driver.cuMemHostAlloc(&block, 1, 0) &&
        !driver.cuPointerGetAttribute(&owner, CU_POINTER_ATTRIBUTE_CONTEXT, (uintptr_t) block) &&
        owner == current && read_block_id((uintptr_t) block, &known->witness_id))
        known->witness = (uintptr_t) block;
    driver.cuThreadExchangeStreamCaptureMode(&mode);
}

static void learn(CUcontext handle, uint64_t id)
{
    struct known *known = calloc(1, sizeof *known);
    if (!known || driver.cuCtxPushCurrent(handle)) {
        free(known);
        return;
    }
    known->id = id;
    known->is_primary = !driver.cuCtxGetDevice(&known->device) && is_primary(known->device, id);
    if (!known->is_primary)
        add_witness(known, handle);
    driver.cuCtxPopCurrent(&handle);
    while (!__atomic_compare_exchange_n(&newest, &known->next, known, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
        continue;
}

CUresult tim_cuda_context_identify(CUcontext handle, struct tim_gpu_context *context)
{
    unsigned long long id = 0;
    CUcontext given = handle;
    CUresult error = given ? CUDA_SUCCESS : driver.cuCtxGetCurrent(&handle);
    if (!error)
        error = handle ? driver.cuCtxGetId(given, &id) : CUDA_ERROR_INVALID_CONTEXT;
    if (!error && !find(id))
        learn(handle, id);
    *context = (struct tim_gpu_context){ handle, id };
    return error;
}

bool tim_cuda_context_exists(struct tim_gpu_context context)
{
    if (has_id(NULL, context.id))
        return true;
    const struct known *known = find(context.id);
    if (known && known->is_primary)
        return is_primary(known->device, context.id);
    unsigned long long id;
    return known && known->witness && read_block_id(known->witness, &id) && id == known->witness_id;
}
