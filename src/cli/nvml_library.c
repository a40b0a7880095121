/* NVML, which comes with NVIDIA's driver and is loaded on demand. */
#include "build_options.h"
#include "cli/nvml.h"

#if TIM_USE_NVML

#include <nvml.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "os/objects.h"

#define LIBRARY "libnvidia-ml.so.1"
#define SPARE_PROCESSES 16 /* for those that start between two calls */

/* clang-format off */
#define NEEDED(X) \
    X(nvmlInit_v2) X(nvmlShutdown) X(nvmlErrorString) X(nvmlSystemGetDriverVersion) \
    X(nvmlDeviceGetCount_v2) X(nvmlDeviceGetHandleByIndex_v2) X(nvmlDeviceGetName) \
    X(nvmlDeviceGetUUID)
/* A driver may be too old or too new for any of these. */
#define READERS(X) \
    X(nvmlDeviceGetUtilizationRates) X(nvmlDeviceGetMemoryInfo_v2) X(nvmlDeviceGetTemperature) \
    X(nvmlDeviceGetPowerUsage) X(nvmlDeviceGetTotalEnergyConsumption) \
    X(nvmlDeviceGetComputeRunningProcesses_v3)
/* clang-format on */

/* The successor of nvmlDeviceGetTemperature is missing from most drivers for CUDA 12. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static struct {
    NEEDED(TIM_FUNCTION_POINTER)
} nvml;

static struct {
    READERS(TIM_FUNCTION_POINTER)
} readers;

static const char *load(void)
{
    static const char *const needed[] = { NEEDED(TIM_FUNCTION_NAME) };
    static const char *const optional[] = { READERS(TIM_FUNCTION_NAME) };

    const char *problem = tim_objects_bind(LIBRARY, needed, TIM_COUNT_OF(needed), &nvml);
    for (size_t i = 0; !problem && i < TIM_COUNT_OF(optional); i++)
        tim_objects_bind(LIBRARY, &optional[i], 1, (void **) &readers + i);
    return problem;
}

/* If a device cannot be opened and others can, that is a warning. */
static nvmlReturn_t find_devices(struct tim_nvml_watch *watch, unsigned count)
{
    nvmlReturn_t result = NVML_SUCCESS;
    unsigned refused = 0;
    for (unsigned i = 0; i < count; i++) {
        nvmlDevice_t handle;
        nvmlReturn_t opened = nvml.nvmlDeviceGetHandleByIndex_v2(i, &handle);
        struct tim_nvml_device *device = opened ? NULL : TIM_ARRAY_APPEND(watch->devices);
        if (!device) {
            result = opened ? opened : NVML_ERROR_MEMORY;
            refused++;
            continue;
        }
        *device = (struct tim_nvml_device){ .handle = handle, .index = i };
        if (nvml.nvmlDeviceGetName(handle, device->name, sizeof device->name) != NVML_SUCCESS)
            device->name[0] = '\0';
        if (nvml.nvmlDeviceGetUUID(handle, device->uuid, sizeof device->uuid) != NVML_SUCCESS)
            device->uuid[0] = '\0';
    }
    if (refused && refused < count)
        tim_warn("NVML leaves out %u of %u GPUs: %s", refused, count, nvml.nvmlErrorString(result));
    return refused < count ? NVML_SUCCESS : result;
}

const char *tim_nvml_open(struct tim_nvml_watch *watch)
{
    static char reason[512];

    const char *problem = load();
    if (problem) {
        snprintf(reason, sizeof reason, "NVIDIA's driver is missing (%s)", problem);
        return reason;
    }
    unsigned count = 0;
    nvmlReturn_t result = nvml.nvmlInit_v2();
    bool has_started = result == NVML_SUCCESS;
    if (has_started && (result = nvml.nvmlDeviceGetCount_v2(&count)) == NVML_SUCCESS)
        result = find_devices(watch, count);
    if (watch->devices.count) {
        if (nvml.nvmlSystemGetDriverVersion(watch->driver, sizeof watch->driver) != NVML_SUCCESS)
            watch->driver[0] = '\0';
        return NULL;
    }
    /* Without a driver, NVML may have no text for an error. */
    snprintf(reason, sizeof reason, "%s",
             result == NVML_SUCCESS                   ? "NVML finds no GPU"
             : result == NVML_ERROR_DRIVER_NOT_LOADED ? "NVIDIA's driver is not loaded"
                                                      : nvml.nvmlErrorString(result));
    if (has_started)
        nvml.nvmlShutdown();
    return reason;
}

void tim_nvml_close(void)
{
    nvml.nvmlShutdown();
}

/* That a device lacks a sensor is ordinary. */
static bool succeeded(const struct tim_nvml_watch *watch, const struct tim_nvml_device *device,
                      const char *function, nvmlReturn_t result)
{
    if (result != NVML_SUCCESS && watch->options.debug)
        tim_warn("GPU %u: %s: %s", device->index, function, nvml.nvmlErrorString(result));
    else if (result != NVML_SUCCESS && result != NVML_ERROR_NOT_SUPPORTED)
        tim_warn("GPU %u has missing readings: %s", device->index, nvml.nvmlErrorString(result));
    return result == NVML_SUCCESS;
}

#define CALL(function, ...) \
    (readers.function ? readers.function(device->handle, __VA_ARGS__) : NVML_ERROR_NOT_SUPPORTED)
#define READ(function, ...) succeeded(watch, device, #function, CALL(function, __VA_ARGS__))

static void read_processes(const struct tim_nvml_watch *watch, const struct tim_nvml_device *device,
                           struct tim_nvml_sample *sample)
{
    nvmlProcessInfo_t *found = NULL;
    nvmlReturn_t result;
    unsigned count = 0;
    do {
        free(found);
        count += SPARE_PROCESSES;
        found = calloc(count, sizeof *found);
        result = found ? CALL(nvmlDeviceGetComputeRunningProcesses_v3, &count, found)
                       : NVML_ERROR_MEMORY;
    } while (result == NVML_ERROR_INSUFFICIENT_SIZE);

    bool is_known = succeeded(watch, device, "nvmlDeviceGetComputeRunningProcesses_v3", result);
    sample->processes = is_known ? calloc(count + 1, sizeof *sample->processes) : NULL;
    sample->process_count = sample->processes ? (int) count : TIM_NVML_UNKNOWN;
    for (int i = 0; i < sample->process_count; i++) {
        bool has_memory = found[i].usedGpuMemory != (unsigned long long) NVML_VALUE_NOT_AVAILABLE;
        sample->processes[i].pid = found[i].pid;
        sample->processes[i].memory =
            has_memory ? (int64_t) found[i].usedGpuMemory : TIM_NVML_UNKNOWN;
    }
    free(found);
}

void tim_nvml_read(const struct tim_nvml_watch *watch, const struct tim_nvml_device *device,
                   struct tim_nvml_sample *sample)
{
    int64_t *of = sample->of;
    for (int i = 0; i < TIM_NVML_READINGS; i++)
        of[i] = TIM_NVML_UNKNOWN;

    nvmlUtilization_t busy;
    nvmlMemory_v2_t memory = { .version = nvmlMemory_v2 };
    unsigned degrees, milliwatts;
    unsigned long long millijoules;
    if (READ(nvmlDeviceGetTotalEnergyConsumption, &millijoules))
        of[TIM_NVML_ENERGY] = (int64_t) millijoules;
    if (READ(nvmlDeviceGetPowerUsage, &milliwatts))
        of[TIM_NVML_POWER] = milliwatts;
    if (READ(nvmlDeviceGetUtilizationRates, &busy)) {
        of[TIM_NVML_GPU_BUSY] = busy.gpu;
        of[TIM_NVML_MEMORY_BUSY] = busy.memory;
    }
    if (READ(nvmlDeviceGetMemoryInfo_v2, &memory)) {
        of[TIM_NVML_MEMORY_USED] = (int64_t) memory.used;
        of[TIM_NVML_MEMORY_FREE] = (int64_t) memory.free;
        of[TIM_NVML_MEMORY_TOTAL] = (int64_t) memory.total;
    }
    if (READ(nvmlDeviceGetTemperature, NVML_TEMPERATURE_GPU, &degrees))
        of[TIM_NVML_TEMPERATURE] = degrees;
    read_processes(watch, device, sample);
}

#else

const char *tim_nvml_open(struct tim_nvml_watch *watch)
{
    (void) watch;
    return TIM_USE_NVML_REASON;
}

void tim_nvml_read(const struct tim_nvml_watch *watch, const struct tim_nvml_device *device,
                   struct tim_nvml_sample *sample)
{
    (void) watch, (void) device, (void) sample;
}

void tim_nvml_close(void)
{
}

#endif
