/* hip_memory: one wrapper for HIP's allocators. */
#include <errno.h>

#include "common/basics.h"
#include "common/device_memory.h"
#include "hip/runtime.h"

enum action {
    ALLOCATES,         /* (&address, bytes, ...) */
    ALLOCATES_IN_POOL, /* the same; a pool outlives a reset */
    ALLOCATES_ROWS,    /* (&address, &pitch, width, height, ...) */
    FREES,             /* (address, ...) */
    RESETS,
    IS_LEFT_OUT
};

static const struct function {
    const char *name;
    enum action action;
} functions[] = {
    { "hipMalloc", ALLOCATES },
    { "hipExtMallocWithFlags", ALLOCATES },
    { "hipMallocManaged", ALLOCATES },
    { "hipMallocAsync", ALLOCATES_IN_POOL },
    { "hipMallocFromPoolAsync", ALLOCATES_IN_POOL },
    { "hipMallocPitch", ALLOCATES_ROWS },
    { "hipMemAllocPitch", ALLOCATES_ROWS },
    { "hipFree", FREES },
    { "hipFreeAsync", FREES },
    { "hipDeviceReset", RESETS },
    { "hipMemCreate", IS_LEFT_OUT },
};

static struct {
    TIM_POINTER_TO(hipGetDevice);
} hip;
static struct tim_binding binding = {
    TIM_HIP_RUNTIME,
    TIM_SYMBOLS(TIM_NEEDED(hip, hipGetDevice)),
};

static const struct function *find(const char *symbol)
{
    for (size_t i = 0; *symbol == 'h' && i < TIM_COUNT_OF(functions); i++)
        if (strcmp(symbol, functions[i].name) == 0)
            return &functions[i];
    return NULL;
}

static bool matches(const char *symbol)
{
    return find(symbol);
}

/* Plus one, or 0. Only after a call that has succeeded: this one clears HIP's last error too. */
static uintptr_t current_device(void)
{
    int saved_errno = errno;
    int device;
    timemory_gotcha_suppress(true);
    if (tim_bind(&binding) || hip.hipGetDevice(&device) != hipSuccess)
        device = -1;
    timemory_gotcha_suppress(false);
    errno = saved_errno;
    return (uintptr_t) device + 1;
}

static void count(const struct function *function, const uintptr_t *arguments)
{
    if (function->action == IS_LEFT_OUT) {
        tim_recorder()->warn("hip_memory leaves out the memory that comes from %s", function->name);
        return;
    }
    uintptr_t owner = function->action == ALLOCATES_IN_POOL ? 0 : current_device();
    if (function->action == RESETS) {
        if (owner)
            tim_device_owner_ended(owner);
        return;
    }
    uintptr_t address = (uintptr_t) * (void **) arguments[0];
    if (address)
        tim_device_allocated(function->name, address,
                             function->action == ALLOCATES_ROWS
                                 ? *(size_t *) arguments[1] * arguments[3]
                                 : arguments[1],
                             owner);
}

#define PARAMETERS uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e

static hipError_t wrap(PARAMETERS);

static struct timemory_wrapper wrapper = { .matches = matches, .function = (void (*)(void)) wrap };

static hipError_t wrap(PARAMETERS)
{
    static __thread bool is_inside; /* one of HIP's allocators may call another */

    struct timemory_wrapped wrapped = tim_recorder()->take_call(&wrapper);
    __typeof__(wrap) *original = (__typeof__(wrap) *) wrapped.original;
    if (is_inside)
        return original(a, b, c, d, e);
    const struct function *function = find(wrapped.symbol);
    struct tim_device_block *block = function->action == FREES ? tim_device_freeing(a) : NULL;
    is_inside = true;
    hipError_t result = original(a, b, c, d, e);
    is_inside = false;
    if (function->action == FREES)
        tim_device_freed(function->name, block, result == hipSuccess);
    else if (result == hipSuccess)
        count(function, (uintptr_t[]){ a, b, c, d });
    return result;
}

static const char *prepare(struct timemory_component *component)
{
    tim_device_memory_begin(component, NULL);
    return tim_recorder()->wrap(&wrapper) ? NULL : "calls of HIP cannot be wrapped in this program";
}

const struct timemory_adapted tim_hip_memory = {
    .component = { .name = "hip_memory", TIM_COUNTS_DEVICE_MEMORY },
    .prepare = prepare,
};
