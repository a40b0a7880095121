/* What `timemory nvml` remembers of a device: totals of all polls, and a ring of samples. */
#include "cli/nvml.h"

#include <stdlib.h>

#include "base/log.h"

static int64_t energy_since_start(struct tim_nvml_device *device, int64_t counter)
{
    if (!device->was_polled)
        device->first_energy = counter;
    if (counter >= 0 && counter < device->last_energy) {
        tim_warn("the energy counter of GPU %u went back, so its energy is left out from here on",
                 device->index);
        device->first_energy = TIM_NVML_UNKNOWN;
    }
    device->last_energy = TIM_MAX(device->last_energy, counter);
    return counter < 0 || device->first_energy < 0 ? TIM_NVML_UNKNOWN
                                                   : counter - device->first_energy;
}

/* A ring that could not grow stays as large as it is. */
static struct tim_nvml_sample *next_slot(struct tim_nvml_device *device, size_t ring_size)
{
    bool may_grow = device->kept == device->ring.count && device->ring.count < ring_size;
    struct tim_nvml_sample *slot = may_grow ? TIM_ARRAY_APPEND(device->ring) : NULL;
    if (!slot && device->ring.count)
        slot = &device->ring.items[device->kept % device->ring.count];
    device->kept += slot != NULL;
    return slot;
}

void tim_nvml_add(struct tim_nvml_device *device, struct tim_nvml_sample *sample, size_t ring_size)
{
    sample->of[TIM_NVML_ENERGY] = energy_since_start(device, sample->of[TIM_NVML_ENERGY]);
    device->energy = device->was_polled ? sample->of[TIM_NVML_ENERGY] : TIM_NVML_UNKNOWN;
    device->was_polled = true;
    for (int i = 0; i < TIM_NVML_ENERGY; i++) {
        struct tim_nvml_total *total = &device->totals[i];
        if (sample->of[i] < 0)
            continue;
        total->count++;
        total->sum += (double) sample->of[i];
        total->highest = TIM_MAX(total->highest, sample->of[i]);
    }
    struct tim_nvml_sample *slot = sample->process_count ? next_slot(device, ring_size) : NULL;
    free(slot ? slot->processes : sample->processes);
    if (slot)
        *slot = *sample;
    sample->processes = NULL;
}

const struct tim_nvml_sample *tim_nvml_sample_at(const struct tim_nvml_device *device, size_t place)
{
    return &device->ring.items[(device->kept + place) % device->ring.count];
}

void tim_nvml_forget(struct tim_nvml_device *device)
{
    for (size_t i = 0; i < device->ring.count; i++)
        free(device->ring.items[i].processes);
    TIM_ARRAY_FREE(device->ring);
}
