/* cuda_profiler. Profiling is a state of one context: that of the first region which has any. */
#include <stdlib.h>

#include "common/switch.h"
#include "cuda/driver.h"

/* cudaProfiler.h is a package of its own. */
static struct {
    CUresult (*cuProfilerStart)(void);
    CUresult (*cuProfilerStop)(void);
    CUresult (*cuCtxGetId)(CUcontext context, unsigned long long *id);
    TIM_POINTER_TO(cuCtxGetCurrent);
    TIM_POINTER_TO(cuCtxPushCurrent);
    TIM_POINTER_TO(cuCtxPopCurrent);
} driver;

static struct tim_binding binding = {
    TIM_CUDA_DRIVER,
    TIM_SYMBOLS(TIM_NEEDED(driver, cuProfilerStart), TIM_NEEDED(driver, cuProfilerStop),
                TIM_NEEDED(driver, cuCtxGetId), TIM_NEEDED(driver, cuCtxGetCurrent),
                TIM_NEEDED(driver, cuCtxPushCurrent), TIM_NEEDED(driver, cuCtxPopCurrent)),
};

static bool turn_on(void);
static void turn_off(void);

static struct tim_switch power = TIM_SWITCH(.turn_on = turn_on, .turn_off = turn_off);
/* Under the switch's lock. */
static CUcontext profiled;
static unsigned long long profiled_id;
static bool has_exit_handler, has_exited;

static void turn_off_before_shutdown(void)
{
    __atomic_store_n(&has_exited, true, __ATOMIC_RELAXED);
    tim_switch_turn_off(&power);
}

static bool turn_on(void)
{
    if (__atomic_load_n(&has_exited, __ATOMIC_RELAXED))
        return false;
    if (driver.cuCtxGetCurrent(&profiled) || !profiled ||
        driver.cuCtxGetId(profiled, &profiled_id) || driver.cuProfilerStart()) {
        tim_recorder()->warn("cuda_profiler cannot start in a region that has no CUDA context: "
                             "there is no device, or the program has yet to use it");
        return false;
    }
    if (!has_exit_handler)
        has_exit_handler = atexit(turn_off_before_shutdown) == 0;
    return true;
}

static void turn_off(void)
{
    unsigned long long id;
    if (driver.cuCtxGetId(profiled, &id) || id != profiled_id || driver.cuCtxPushCurrent(profiled))
        return;
    driver.cuProfilerStop();
    driver.cuCtxPopCurrent(&profiled);
}

static void start(struct timemory_instance *self)
{
    tim_switch_start(self);
    tim_switch_try_again(&power);
}

static const char *unavailable(void)
{
    return tim_look_for(&binding);
}

static const char *prepare(struct timemory_component *component)
{
    (void) component;
    return tim_bind(&binding);
}

const struct timemory_adapted tim_cuda_profiler = {
    .component = { .name = "cuda_profiler",
                   .unavailable = unavailable,
                   TIM_SWITCHES_WITH(power, TIM_OUTERMOST, start, tim_switch_stop) },
    .prepare = prepare,
};
