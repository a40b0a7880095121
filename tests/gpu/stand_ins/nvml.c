/* NVML, with readings that follow from the number of the poll, which counts from 0.
 *
 * SIM_NVML_DEVICES has a letter for each device, and is "f" by default:
 *     f  has every reading, and one process
 *     n  supports none
 *     o  has a process in odd polls only
 *     c  is crowded with 40 processes, whose memory is not available
 *     l  is lost from poll 2 on
 *     r  has its energy counter reset at poll 2
 *     p  may not be opened */
#include <fcntl.h>
#include <nvml.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "gpu.h"

#define GB 1000000000ULL

struct nvmlDevice_st {
    char kind;
    unsigned poll; /* the list of processes is the last thing that a poll asks for */
};

static struct nvmlDevice_st devices[SIM_MOST_DEVICES];
static int descriptor = -1;

static const char *kinds(void)
{
    if (descriptor < 0)
        sim_forbid("NVML is not initialized");
    return getenv("SIM_NVML_DEVICES") ?: "f";
}

static nvmlReturn_t state_of(nvmlDevice_t device)
{
    kinds();
    if (fcntl(descriptor, F_GETFD) < 0)
        sim_forbid("NVML's descriptor was closed");
    return device->kind == 'n'                        ? NVML_ERROR_NOT_SUPPORTED
           : device->kind == 'l' && device->poll >= 2 ? NVML_ERROR_GPU_IS_LOST
                                                      : NVML_SUCCESS;
}

nvmlReturn_t nvmlInit_v2(void)
{
    descriptor = open("/dev/zero", O_RDONLY);
    if (descriptor <= STDERR_FILENO)
        sim_forbid("NVML's device has taken the place of a standard stream");
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlShutdown(void)
{
    kinds();
    close(descriptor);
    descriptor = -1;
    return NVML_SUCCESS;
}

const char *nvmlErrorString(nvmlReturn_t result)
{
    return result == NVML_ERROR_GPU_IS_LOST     ? "GPU is lost"
           : result == NVML_ERROR_NO_PERMISSION ? "Insufficient Permissions"
           : result == NVML_ERROR_NOT_SUPPORTED ? "Not Supported"
                                                : "Unknown Error";
}

nvmlReturn_t nvmlSystemGetDriverVersion(char *version, unsigned size)
{
    snprintf(version, size, "580.0");
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned *count)
{
    *count = (unsigned) strlen(kinds());
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t *device)
{
    devices[index].kind = kinds()[index];
    *device = &devices[index];
    return devices[index].kind == 'p' ? NVML_ERROR_NO_PERMISSION : NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char *name, unsigned size)
{
    snprintf(name, size, "Simulated \"%c\"", device->kind);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char *uuid, unsigned size)
{
    snprintf(uuid, size, "GPU-%d", (int) (device - devices));
    return state_of(device);
}

nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t *busy)
{
    *busy = (nvmlUtilization_t){ .gpu = 10 * device->poll % 100, .memory = 5 };
    return state_of(device);
}

nvmlReturn_t nvmlDeviceGetMemoryInfo_v2(nvmlDevice_t device, nvmlMemory_v2_t *memory)
{
    if (memory->version != nvmlMemory_v2)
        sim_forbid("nvmlMemory_v2_t has no version");
    memory->total = 80 * GB;
    memory->reserved = GB;
    memory->used = (5 + device->poll % 10) * GB;
    memory->free = memory->total - memory->reserved - memory->used;
    return state_of(device);
}

nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t device, nvmlTemperatureSensors_t sensor,
                                      unsigned *degrees)
{
    *degrees = 40 + device->poll % 10;
    return sensor == NVML_TEMPERATURE_GPU ? state_of(device) : NVML_ERROR_INVALID_ARGUMENT;
}

nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned *milliwatts)
{
    *milliwatts = 100500 + 1000 * (device->poll % 10);
    return state_of(device);
}

nvmlReturn_t nvmlDeviceGetTotalEnergyConsumption(nvmlDevice_t device,
                                                 unsigned long long *millijoules)
{
    *millijoules = (device->kind == 'r' && device->poll >= 2 ? 0 : 7 * GB) + 2500ULL * device->poll;
    return state_of(device);
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v3(nvmlDevice_t device, unsigned *count,
                                                     nvmlProcessInfo_t *processes)
{
    unsigned room = *count;
    nvmlReturn_t state = state_of(device);
    *count = device->kind == 'c' ? 40 : device->kind == 'o' ? device->poll % 2 : 1;
    if (room < *count)
        return NVML_ERROR_INSUFFICIENT_SIZE;
    for (unsigned i = 0; i < *count; i++) {
        processes[i] = (nvmlProcessInfo_t){ .pid = 1000 + i, .usedGpuMemory = 5 * GB };
        if (device->kind == 'c')
            processes[i].usedGpuMemory = (unsigned long long) NVML_VALUE_NOT_AVAILABLE;
    }
    device->poll++;
    return state;
}
