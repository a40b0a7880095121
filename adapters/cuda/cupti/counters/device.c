#include "cuda/cupti/counters/device.h"

#include <cupti_target.h>
#include <stdlib.h>

#include "common/basics.h"
#include "cuda/cupti/counters/metrics.h"
#include "cuda/cupti/counters/profiler.h"

#define INSTEAD "; cuda_event still times its kernels"

static struct {
    TIM_POINTER_TO(cuptiProfilerInitialize);
    TIM_POINTER_TO(cuptiProfilerDeviceSupported);
    TIM_POINTER_TO(cuptiProfilerGetCounterAvailability);
    TIM_POINTER_TO(cuptiDeviceGetChipName);
} cupti;
static struct tim_binding binding = {
    TIM_CUPTI,
    TIM_SYMBOLS(TIM_NEEDED(cupti, cuptiProfilerInitialize),
                TIM_NEEDED(cupti, cuptiProfilerDeviceSupported),
                TIM_NEEDED(cupti, cuptiProfilerGetCounterAvailability),
                TIM_NEEDED(cupti, cuptiDeviceGetChipName)),
};

CUdevice tim_device_chosen(void)
{
    return (CUdevice) strtol(timemory_setting_get("CUPTI_DEVICE"), NULL, 10);
}

static const char *explain(const CUpti_Profiler_DeviceSupported_Params *support)
{
    if (support->isSupported == CUPTI_PROFILER_CONFIGURATION_SUPPORTED)
        return NULL;
    if (support->vGpu == CUPTI_PROFILER_CONFIGURATION_DISABLED)
        return "profiling is switched off for this virtual GPU; ask its administrator";
    const struct {
        CUpti_Profiler_Support_Level level;
        const char *cause;
    } causes[] = {
        { support->architecture, "this CUPTI does not support the GPU's architecture" INSTEAD },
        { support->sli, "the GPU is in an SLI group; switch SLI off" },
        { support->vGpu, "this virtual GPU has no counters" INSTEAD },
        { support->confidentialCompute, "confidential computing hides the GPU's counters" INSTEAD },
        { support->cmp, "a mining processor has no counters" INSTEAD },
        { support->wsl, "this WSL has no GPU counters; they need WSL 2 on Windows 11" },
    };
    for (size_t i = 0; i < TIM_COUNT_OF(causes); i++)
        if (causes[i].level == CUPTI_PROFILER_CONFIGURATION_UNSUPPORTED)
            return causes[i].cause;
    return "CUPTI does not support this GPU" INSTEAD;
}

const char *tim_device_obstacle(CUdevice device, CUpti_Profiler_API kind)
{
    static bool is_initialized;

    const char *problem = tim_bind(&binding);
    if (!problem && !is_initialized)
        problem = TIM_TRY(cuptiProfilerInitialize,
                          &TIM_PARAMETERS(CUpti_Profiler_Initialize_Params, .pPriv = NULL));
    if (problem)
        return problem;
    is_initialized = true;
    CUpti_Profiler_DeviceSupported_Params support =
        TIM_PARAMETERS(CUpti_Profiler_DeviceSupported_Params, .cuDevice = device, .api = kind);
    problem = TIM_TRY(cuptiProfilerDeviceSupported, &support);
    return problem ? problem : explain(&support);
}

const char *tim_device_chip(CUdevice device, const char **name)
{
    CUpti_Device_GetChipName_Params chip =
        TIM_PARAMETERS(CUpti_Device_GetChipName_Params, .deviceIndex = (size_t) device);
    const char *problem = TIM_TRY(cuptiDeviceGetChipName, &chip);
    *name = chip.pChipName;
    return problem;
}

const char *tim_device_availability(CUcontext context, uint8_t **image)
{
    CUpti_Profiler_GetCounterAvailability_Params call =
        TIM_PARAMETERS(CUpti_Profiler_GetCounterAvailability_Params, .ctx = context);
    const char *problem = TIM_TRY(cuptiProfilerGetCounterAvailability, &call);
    if (problem)
        return problem;
    call.pCounterAvailabilityImage = *image = calloc(call.counterAvailabilityImageSize + 1, 1);
    return *image ? TIM_TRY(cuptiProfilerGetCounterAvailability, &call) : "there is no memory";
}
