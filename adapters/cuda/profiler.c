/* cuda_profiler. Profiling is a state of one context: that of the first region which has any. */
#include <stdlib.h>

#include "common/switch.h"
#include "cuda/context.h"

/* cudaProfiler.h is a package of its own. */
static struct {
    CUresult (*cuProfilerStart)(void);
    CUresult (*cuProfilerStop)(void);
    TIM_POINTER_TO(cuCtxPushCurrent);
    TIM_POINTER_TO(cuCtxPopCurrent);
} driver;

static struct tim_binding binding = {
    TIM_CUDA_DRIVER,
    TIM_SYMBOLS(TIM_NEEDED(driver, cuProfilerStart), TIM_NEEDED(driver, cuProfilerStop),
                TIM_NEEDED(driver, cuCtxPushCurrent), TIM_NEEDED(driver, cuCtxPopCurrent)),
};

static bool turn_on(void);
static void turn_off(void);

static struct tim_switch power = TIM_SWITCH(.turn_on = turn_on, .turn_off = turn_off);
/* Under the switch's lock. */
static struct tim_gpu_context profiled;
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
    if (tim_cuda_context_identify(NULL, &profiled) || driver.cuProfilerStart()) {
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
    CUcontext popped;
    if (!tim_cuda_context_exists(profiled) || driver.cuCtxPushCurrent(profiled.handle))
        return;
    driver.cuProfilerStop();
    driver.cuCtxPopCurrent(&popped);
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
    return tim_bind(&binding) ?: tim_cuda_context_bind();
}

const struct timemory_adapted tim_cuda_profiler = {
    .component = { .name = "cuda_profiler",
                   .unavailable = unavailable,
                   TIM_SWITCHES_WITH(power, TIM_OUTERMOST, start, tim_switch_stop) },
    .prepare = prepare,
};
