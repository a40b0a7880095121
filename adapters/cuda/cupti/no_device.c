#include "cuda/cupti/no_device.h"

#include <glob.h>
#include <stdlib.h>

#include "cuda/driver.h"

#define NO_DEVICE "CUDA finds no GPU; see nvidia-smi and CUDA_VISIBLE_DEVICES"

static struct {
    TIM_POINTER_TO(cuDeviceGetCount);
    TIM_POINTER_TO(cuInit);
} driver;
static struct tim_binding binding = {
    TIM_CUDA_DRIVER,
    TIM_SYMBOLS(TIM_NEEDED(driver, cuDeviceGetCount), TIM_NEEDED(driver, cuInit)),
};
static struct tim_binding if_loaded = {
    TIM_CUDA_DRIVER,
    .only_if_loaded = true,
    TIM_SYMBOLS(TIM_NEEDED(driver, cuDeviceGetCount)),
};

static const struct timemory_component *watched;
static uint32_t epoch;
static bool is_settled;

static bool may_have_device(void)
{
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (visible && (!*visible || *visible == '-'))
        return false;
    glob_t files; /* of Linux, WSL and Jetson */
    bool exists = glob("/dev/{nvidia[0-9]*,dxg,nvgpu,nvhost-gpu}", GLOB_BRACE, NULL, &files) == 0;
    globfree(&files);
    return exists;
}

/* The driver answers alike when cuInit has failed and when it was never called. */
static void settle(enum timemory_occasion occasion)
{
    if (occasion != TIMEMORY_END || epoch != tim_recorder()->fork_epoch() ||
        __atomic_load_n(&is_settled, __ATOMIC_RELAXED) || tim_bind(&if_loaded))
        return;
    int count = 0;
    CUresult result = driver.cuDeviceGetCount(&count);
    if (result == CUDA_ERROR_NO_DEVICE || (result == CUDA_SUCCESS && count == 0) ||
        (result == CUDA_ERROR_NOT_INITIALIZED && !may_have_device()))
        tim_recorder()->warn("component '%s' is unavailable: " NO_DEVICE, watched->name);
}

void tim_no_device_watch(const struct timemory_component *component)
{
    static struct timemory_settler settler = { .settle = settle };

    const struct timemory_component *none = NULL;
    if (!__atomic_compare_exchange_n(&watched, &none, component, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED))
        return;
    epoch = tim_recorder()->fork_epoch();
    tim_recorder()->add_settler(&settler);
}

void tim_no_device_forget(void)
{
    __atomic_store_n(&is_settled, true, __ATOMIC_RELAXED);
}

const char *tim_no_device_probe(void)
{
    const char *reason = tim_bind(&binding);
    CUresult result = reason ? CUDA_SUCCESS : driver.cuInit(0);
    return result == CUDA_SUCCESS           ? reason
           : result == CUDA_ERROR_NO_DEVICE ? NO_DEVICE
                                            : "NVIDIA's driver does not start; see nvidia-smi";
}
