/* The processors as a device. */
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "ert/allowance.h"
#include "ert/team.h"
#include "os/machine.h"

#define MOST_PROCESSORS 8192
#define HUGE_PAGE (2u << 20)
#define COMPUTE_OPS 4096

struct cpu {
    struct tim_ert_device device;
    struct tim_ert_team *team;
};

struct placement {
    struct tim_ert_processor *processors;
    unsigned threads;
    uint64_t free_bytes;
};

static bool place(struct placement *placement, unsigned threads)
{
    cpu_set_t mask[MOST_PROCESSORS / CPU_SETSIZE];
    if (sched_getaffinity(0, sizeof mask, mask) != 0)
        return false;
    placement->processors = calloc(CPU_COUNT_S(sizeof mask, mask), sizeof *placement->processors);
    if (!placement->processors)
        return false;
    unsigned count = 0;
    for (int number = 0; number < MOST_PROCESSORS; number++) {
        if (CPU_ISSET_S(number, sizeof mask, mask))
            placement->processors[count++].number = number;
    }
    unsigned cores = tim_ert_order_processors("", placement->processors, count);
    struct tim_ert_allowance allowance = tim_ert_read_allowance("");
    placement->threads = TIM_MIN(threads ? TIM_MIN(threads, count) : cores, allowance.processors);
    placement->free_bytes = allowance.bytes;
    return true;
}

unsigned tim_ert_cpu_threads(unsigned threads)
{
    struct placement placement;
    if (!place(&placement, threads))
        return threads;
    free(placement.processors);
    return placement.threads;
}

static bool run(struct tim_ert_device *device, const struct tim_ert_job *job,
                struct tim_ert_trial *best)
{
    return tim_ert_team_run(((struct cpu *) device)->team, job, best);
}

static void close_cpu(struct tim_ert_device *device)
{
    tim_ert_team_stop(((struct cpu *) device)->team);
    free(device);
}

static void plan(struct tim_ert_device *device, const struct placement *placement,
                 const struct tim_ert_request *request)
{
    uint64_t spare = placement->free_bytes / 2;
    bool is_users_limit = request->most_bytes && request->most_bytes <= spare;
    uint64_t most = is_users_limit ? request->most_bytes : spare;
    uint64_t needed = tim_ert_plan_sizes(placement->processors, placement->threads, most, device);
    if (!device->level_bytes[TIM_ERT_DRAM][0])
        tim_inform("the bandwidth of memory is left out: that takes a working set of %" PRIu64
                   " KB, and %s is %" PRIu64 " KB",
                   (needed + 1023) / 1024, is_users_limit ? "the limit" : "half of the free memory",
                   most / 1024);
    if (!placement->processors->caches[0].bytes)
        tim_inform("the caches are left out: /sys/devices/system/cpu does not give their sizes");

    uint64_t room = most / placement->threads;
    if (request->most_bytes)
        device->sweep_bytes = room;
    uint64_t sweep_start = TIM_ROUND_UP(request->least_bytes / placement->threads, TIM_CACHE_LINE);
    uint64_t sweep_end = TIM_MIN(TIM_MAX(device->sweep_bytes, sweep_start), room);
    if (request->sweeps)
        device->capacity = TIM_MAX(device->capacity, sweep_end);
}

static void describe(struct tim_ert_peaks *peaks, const struct tim_ert_kernel *kernel,
                     unsigned threads)
{
    struct tim_machine machine;
    tim_machine_describe(&machine);
    snprintf(peaks->name, sizeof peaks->name, "%s", *machine.model ? machine.model : "CPU");
    peaks->device = "cpu";
    peaks->kernel = kernel->name;
    peaks->threads = threads;
}

struct tim_ert_device *tim_ert_open_cpu(const struct tim_ert_request *request,
                                        struct tim_ert_result *result)
{
    const struct tim_ert_kernel *kernel = tim_ert_choose_kernel(request->kernel);
    if (!kernel)
        return NULL;
    struct placement placement;
    struct cpu *cpu = calloc(1, sizeof *cpu);
    if (!cpu || !place(&placement, request->threads)) {
        tim_inform("cannot find out which processors may be used");
        free(cpu);
        return NULL;
    }
    if (placement.threads < request->threads)
        tim_inform("measuring %u instead of %u threads: no more can run at once here",
                   placement.threads, request->threads);
    cpu->device = (struct tim_ert_device){ .workers = placement.threads,
                                           .types = TIM_ERT_CPU_TYPES,
                                           .granule = TIM_CACHE_LINE,
                                           .compute_ops = COMPUTE_OPS,
                                           .compute_bytes = TIM_ERT_COMPUTE_BYTES,
                                           .run = run,
                                           .close = close_cpu };
    for (int level = 0; level < TIM_ERT_LEVELS; level++) {
        for (int pattern = 0; pattern < TIM_ERT_PATTERNS; pattern++)
            cpu->device.has_pattern[level][pattern] =
                kernel->move[pattern] &&
                (pattern != TIM_ERT_STREAMING_TRIAD || level == TIM_ERT_DRAM);
    }
    cpu->device.variants =
        !request->kernel && kernel->rival && kernel->rival->is_supported() ? 2 : 1;
    plan(&cpu->device, &placement, request);
    describe(&result->peaks, kernel, placement.threads);
    result->alignment = TIM_MAX(request->alignment, HUGE_PAGE);
    cpu->team =
        tim_ert_team_start(placement.processors, placement.threads, kernel,
                           TIM_MAX(cpu->device.capacity, TIM_ERT_COMPUTE_BYTES), result->alignment);
    free(placement.processors);
    if (cpu->team)
        return &cpu->device;
    free(cpu);
    return NULL;
}
