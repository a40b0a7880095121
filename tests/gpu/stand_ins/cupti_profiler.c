/* The device's side of CUPTI's profilers, and the calls that go on to the real library. */
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_target.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "calls.h"
#include "counted.h"

#define CALL(type) SIM_PROFILER_CALL(given->structSize, type##_STRUCT_SIZE, given->pPriv)
#define AVAILABILITY_SIZE 16

static bool is_initialized;
static CUcontext owners[SIM_MOST_DEVICES];

CUptiResult sim_profiler_begin_call(const char *function)
{
    const char *failing = getenv("SIM_PROFILER_FAIL");
    size_t length = strlen(function);
    sim_log(function);
    if (sim_state() != CUDA_SUCCESS)
        sim_forbid("%s is called while CUDA is not running", function);
    return failing && !strncmp(failing, function, length) && failing[length] == ':'
               ? (CUptiResult) atoi(failing + length + 1)
               : CUPTI_SUCCESS;
}

void *sim_real_cupti(const char *function)
{
    void *library = dlopen(SIM_REAL_CUPTI, RTLD_NOW | RTLD_NODELETE);
    void *found = library ? dlsym(library, function) : NULL;
    if (!found)
        sim_forbid("the toolkit's CUPTI lacks %s: %s", function, dlerror());
    return found;
}

void sim_claim_counters(CUcontext context)
{
    SIM_REQUIRE(is_initialized && context->is_alive && !owners[context->device]);
    owners[context->device] = context;
}

void sim_release_counters(CUcontext context)
{
    SIM_REQUIRE(context->is_alive && owners[context->device] == context);
    owners[context->device] = NULL;
}

void sim_profiler_synchronize(CUcontext context)
{
    sim_lock();
    sim_wait_for_context(context);
    sim_unlock();
}

static const char *chip(void)
{
    return getenv("SIM_CHIP") ? getenv("SIM_CHIP") : "GH100";
}

CUptiResult cuptiProfilerInitialize(CUpti_Profiler_Initialize_Params *given)
{
    CALL(CUpti_Profiler_Initialize_Params);
    is_initialized = true;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerDeviceSupported(CUpti_Profiler_DeviceSupported_Params *given)
{
    CALL(CUpti_Profiler_DeviceSupported_Params);
    SIM_REQUIRE(is_initialized);
    given->isSupported = given->architecture = strcmp(chip(), "none")
                                                   ? CUPTI_PROFILER_CONFIGURATION_SUPPORTED
                                                   : CUPTI_PROFILER_CONFIGURATION_UNSUPPORTED;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiDeviceGetChipName(CUpti_Device_GetChipName_Params *given)
{
    CALL(CUpti_Device_GetChipName_Params);
    SIM_REQUIRE(is_initialized);
    given->pChipName = chip();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerGetCounterAvailability(CUpti_Profiler_GetCounterAvailability_Params *given)
{
    CALL(CUpti_Profiler_GetCounterAvailability_Params);
    SIM_REQUIRE(is_initialized && !owners[given->ctx->device]);
    if (given->pCounterAvailabilityImage)
        memset(given->pCounterAvailabilityImage, 'a', AVAILABILITY_SIZE);
    given->counterAvailabilityImageSize = AVAILABILITY_SIZE;
    return CUPTI_SUCCESS;
}

/* Loading the real catalogue is most of a test's time. With SIM_ANY_METRIC, every name is a counter
 * instead, and a call only does what the last argument says. */
#define CATALOGUE(name, pretence)                                                   \
    CUptiResult cuptiProfilerHost##name(CUpti_Profiler_Host_##name##_Params *given) \
    {                                                                               \
        if (!getenv("SIM_ANY_METRIC"))                                              \
            return SIM_REAL(cuptiProfilerHost##name)(given);                        \
        (void) (pretence);                                                          \
        return CUPTI_SUCCESS;                                                       \
    }

static const char *const any_chip[] = { "GH100" };

static const char *unit_of(const char *metric)
{
    return strstr(metric, "_bytes") ? "byte" : strstr(metric, "_time_") ? "nanosecond" : "";
}

CATALOGUE(Deinitialize, 0)
CATALOGUE(GetSupportedChips, (given->ppChipNames = any_chip, given->numChips = 1))
CATALOGUE(GetBaseMetrics, 0)
CATALOGUE(GetMetricProperties, given->pDimUnit = unit_of(given->pMetricName))
CATALOGUE(ConfigAddMetrics, 0)
CATALOGUE(GetConfigImageSize, given->configImageSize = 1)
CATALOGUE(GetConfigImage, 0)

CUptiResult cuptiProfilerHostInitialize(CUpti_Profiler_Host_Initialize_Params *given)
{
    const uint8_t *availability = given->pCounterAvailabilityImage;
    SIM_REQUIRE(!availability || availability[AVAILABILITY_SIZE - 1] == 'a');
    if (getenv("SIM_ANY_METRIC")) {
        given->pHostObject = (CUpti_Profiler_Host_Object *) any_chip;
        return CUPTI_SUCCESS;
    }
    given->pCounterAvailabilityImage = NULL;
    CUptiResult result = SIM_REAL(cuptiProfilerHostInitialize)(given);
    given->pCounterAvailabilityImage = availability;
    return result;
}
