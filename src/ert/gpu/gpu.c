/* A GPU as a device. It is one worker, and its variants are the shapes of a launch. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "build_options.h"
#include "ert/device.h"
#include "ert/gpu/runtime.h"

#define MIB (UINT64_C(1) << 20)
/* The gap between two kernels is a few microseconds. */
#define BATCH_NS 2000000
#define AMPLE_MEMORY_SET (2048 * MIB)
/* The kernels count packs and threads in 32 bits. */
#define LARGEST_SET (8192 * MIB)
#define MOST_THREADS (1u << 24)
#define SWEEP_START 1000000
#define SWEEP_END 500000000
#define LEAST_ALIGNMENT 4096
#define EXACT_FLOATS (1u << 24)
/* The most whole turns of the unrolled loop that a half can count. */
#define COMPUTE_OPS 2016
#define COMPUTE_PACKS 4
#define L1_BYTES (TIM_GPU_L1_LANES * TIM_GPU_L1_ROUNDS * TIM_GPU_PACK)

struct gpu {
    struct tim_ert_device device;
    const struct tim_gpu_runtime *runtime;
    struct tim_gpu_facts facts;
    struct tim_ert_shape shapes[TIM_ERT_MOST_VARIANTS];
    struct tim_gpu_launch addresses;
};

static const struct {
    unsigned arrays, accesses; /* for each element */
} kernels[TIM_GPU_KERNEL_COUNT] = {
    [TIM_GPU_fp16] = { 1, 2 },    [TIM_GPU_fp32] = { 1, 2 }, [TIM_GPU_fp64] = { 1, 2 },
    [TIM_GPU_load_l1] = { 1, 1 }, [TIM_GPU_load] = { 1, 1 }, [TIM_GPU_copy] = { 2, 2 },
    [TIM_GPU_triad] = { 3, 3 },
};

/* The first vendor that has a device, or NULL. */
static const struct tim_gpu_runtime *find_runtime(unsigned *devices, bool says_why)
{
    static const struct tim_gpu_runtime *const runtimes[] = { &tim_gpu_cuda, &tim_gpu_hip };

    const char *reasons[TIM_COUNT_OF(runtimes)];
    for (size_t i = 0; i < TIM_COUNT_OF(runtimes); i++) {
        if (!(reasons[i] = runtimes[i]->count(devices)))
            return runtimes[i];
    }
    if (says_why)
        tim_inform("cannot measure a GPU. %s: %s. %s: %s", runtimes[0]->name, reasons[0],
                   runtimes[1]->name, reasons[1]);
    return NULL;
}

unsigned tim_ert_count_gpus(bool says_why_none)
{
    unsigned devices;
    return find_runtime(&devices, says_why_none) ? devices : 0;
}

static bool succeeded(const struct gpu *gpu, const char *failure)
{
    if (failure)
        tim_inform("cannot measure the GPU with %s: %s", gpu->runtime->name, failure);
    return !failure;
}

static enum tim_gpu_kernel kernel_for(const struct tim_ert_job *job)
{
    static const enum tim_gpu_kernel by_type[] = {
        [TIM_ERT_FP16] = TIM_GPU_fp16, [TIM_ERT_FP32] = TIM_GPU_fp32, [TIM_ERT_FP64] = TIM_GPU_fp64
    };

    return job->ops                       ? by_type[job->type]
           : job->level == TIM_ERT_L1     ? TIM_GPU_load_l1
           : job->pattern == TIM_ERT_LOAD ? TIM_GPU_load
           : job->pattern == TIM_ERT_COPY ? TIM_GPU_copy
                                          : TIM_GPU_triad;
}

/* All threads get the same number of packs, or those with more would finish on an idle device. A
 * block beyond those that run at once would have the caches to itself. */
static bool lay_out(const struct gpu *gpu, const struct tim_ert_job *job,
                    struct tim_ert_shape *shape, struct tim_gpu_launch *launch)
{
    if (!shape->grid_size) {
        int blocks;
        if (!succeeded(gpu, gpu->runtime->occupancy(launch->kernel, shape->block_size, &blocks)))
            return false;
        shape->grid_size = TIM_MAX(blocks, 1) * gpu->facts.multiprocessors;
    }
    launch->arrays = kernels[launch->kernel].arrays;
    launch->rounds = TIM_GPU_L1_ROUNDS;
    if (launch->kernel != TIM_GPU_load_l1) {
        uint64_t blocks = job->bytes / launch->arrays / TIM_GPU_PACK / shape->block_size;
        shape->grid_size = TIM_MIN(shape->grid_size, blocks);
        launch->rounds = blocks / shape->grid_size;
    }
    shape->streams = TIM_MIN(shape->streams, shape->grid_size);
    launch->block_size = shape->block_size;
    launch->threads = shape->grid_size * shape->block_size;
    return true;
}

static bool run(struct tim_ert_device *device, const struct tim_ert_job *job,
                struct tim_ert_trial *best)
{
    const struct gpu *gpu = (struct gpu *) device;
    struct tim_ert_shape shape = gpu->shapes[job->variant];
    struct tim_gpu_launch launch = gpu->addresses;
    launch.kernel = kernel_for(job);
    if (!lay_out(gpu, job, &shape, &launch))
        return false;
    unsigned trials = TIM_MIN(TIM_MAX(job->trials, 1), TIM_GPU_MOST_TRIALS);
    launch.steps = job->ops / 2;
    /* Beyond these, a float could no longer count them. */
    launch.passes = TIM_MIN(job->passes, (EXACT_FLOATS - TIM_GPU_FIRST_REALS) /
                                             TIM_MAX(launch.steps, 1) / (trials + 1));

    float milliseconds[TIM_GPU_MOST_TRIALS];
    unsigned tally;
    if (!succeeded(gpu, gpu->runtime->run(launch, shape.streams, trials, milliseconds, &tally)))
        return false;
    if (tally != launch.threads) {
        tim_inform("the GPU gave a wrong result for %s, so its speed means nothing",
                   job->ops ? tim_ert_type_names[job->type] : tim_ert_pattern_names[job->pattern]);
        return false;
    }
    for (unsigned i = 1; i < trials; i++)
        milliseconds[0] = TIM_MIN(milliseconds[0], milliseconds[i]);
    uint64_t array = (uint64_t) launch.threads * launch.rounds * TIM_GPU_PACK;
    *best = (struct tim_ert_trial){
        .working_set = launch.kernel == TIM_GPU_load_l1 ? L1_BYTES : array * launch.arrays,
        .passes = launch.passes,
        .bytes = array * kernels[launch.kernel].accesses * launch.passes,
        .ops = array / tim_ert_type_bytes[job->type] * job->ops * launch.passes,
        .ns = (int64_t) (milliseconds[0] * 1e6 + 0.5),
        .shape = shape,
    };
    return succeeded(gpu, best->ns > 0 ? NULL : "its events give a kernel no time");
}

static void close_gpu(struct tim_ert_device *device)
{
    ((struct gpu *) device)->runtime->close();
    free(device);
}

static unsigned most_of(const struct tim_ert_counts *counts)
{
    unsigned most = 1;
    for (size_t i = 0; i < counts->count; i++)
        most = TIM_MAX(most, counts->items[i]);
    return most;
}

static bool add_shape(struct gpu *gpu, struct tim_ert_shape shape)
{
    if (shape.block_size > (unsigned) gpu->facts.most_block) {
        tim_inform("a block of this GPU has at most %d threads", gpu->facts.most_block);
        return false;
    }
    if (shape.grid_size > MOST_THREADS / shape.block_size) {
        tim_inform("TIMEMORY_ERT_GRID_SIZE: at most %u blocks of %u threads can be launched",
                   MOST_THREADS / shape.block_size, shape.block_size);
        return false;
    }
    for (unsigned i = 0; i < gpu->device.variants; i++) {
        if (memcmp(&gpu->shapes[i], &shape, sizeof shape) == 0)
            return true;
    }
    if (gpu->device.variants == TIM_ERT_MOST_VARIANTS) {
        tim_inform("at most %d combinations of streams and block sizes can be measured at once",
                   TIM_ERT_MOST_VARIANTS);
        return false;
    }
    gpu->shapes[gpu->device.variants++] = shape;
    return true;
}

/* Launches do not wait, so one thread feeds the streams of all. */
static bool list_shapes(struct gpu *gpu, const struct tim_ert_gpu_request *request)
{
    struct tim_ert_counts blocks = request->block_sizes;
    if (!blocks.count) {
        blocks = (struct tim_ert_counts){ { 32, 128, 256, 512, 1024 }, 5 };
        while (blocks.count > 1 &&
               blocks.items[blocks.count - 1] > (unsigned) gpu->facts.most_block)
            blocks.count--;
    }
    for (size_t t = 0; t < TIM_MAX(request->threads.count, 1); t++) {
        for (size_t s = 0; s < TIM_MAX(request->streams.count, 1); s++) {
            unsigned streams =
                TIM_MAX(request->threads.items[t], 1) * TIM_MAX(request->streams.items[s], 1);
            for (size_t b = 0; b < blocks.count; b++) {
                if (!add_shape(gpu, (struct tim_ert_shape){ streams, request->grid_size,
                                                            blocks.items[b] }))
                    return false;
            }
        }
    }
    return true;
}

static void plan_levels(struct gpu *gpu, uint64_t least, uint64_t most, bool is_users_limit)
{
    struct tim_ert_device *device = &gpu->device;
    uint64_t l2 = gpu->facts.l2_bytes;
    device->level_bytes[TIM_ERT_L1][0] = L1_BYTES;
    /* An L2 in two parts may keep a line in both. */
    for (int i = 0; i < TIM_ERT_SIZES_PER_LEVEL; i++) {
        uint64_t bytes = l2 / (4 >> i);
        device->level_bytes[TIM_ERT_L2][i] = bytes >= least && bytes <= most ? bytes : 0;
    }
    if (!device->level_bytes[TIM_ERT_L2][0] && !device->level_bytes[TIM_ERT_L2][1])
        tim_inform("the bandwidth of the GPU's L2 is left out: no working set suits its %" PRIu64
                   " KB",
                   l2 / 1024);

    uint64_t cached = l2 + gpu->runtime->hidden_cache_bytes;
    uint64_t needed = l2 ? TIM_MAX(4 * cached, least) : AMPLE_MEMORY_SET;
    if (most >= needed)
        device->level_bytes[TIM_ERT_DRAM][0] = TIM_MIN(TIM_MAX(16 * l2, AMPLE_MEMORY_SET), most);
    else
        tim_inform("the bandwidth of the GPU's memory is left out: that takes a working set of "
                   "%" PRIu64 " KB, and %s is %" PRIu64 " KB",
                   (needed + 1023) / 1024, is_users_limit ? "the limit" : "half of the free memory",
                   most / 1024);

    device->has_pattern[TIM_ERT_L1][TIM_ERT_LOAD] = true;
    for (int level = TIM_ERT_L2; level < TIM_ERT_LEVELS; level++) {
        bool *has = device->has_pattern[level];
        has[TIM_ERT_LOAD] = has[TIM_ERT_COPY] = has[TIM_ERT_TRIAD] = true;
    }
}

static bool plan_and_allocate(struct gpu *gpu, const struct tim_ert_request *request,
                              uint64_t alignment)
{
    struct tim_ert_device *device = &gpu->device;
    uint64_t threads = 0;
    for (const struct tim_ert_shape *at = gpu->shapes; at < gpu->shapes + device->variants; at++) {
        unsigned resident = gpu->facts.multiprocessors * gpu->facts.threads_per_multiprocessor;
        threads = TIM_MAX(threads, at->grid_size ? at->grid_size * at->block_size : resident);
        device->granule = TIM_MAX(device->granule, at->block_size * TIM_GPU_PACK);
    }
    /* A smaller set would leave multiprocessors idle, so no limit applies to this one. */
    device->compute_bytes = threads * COMPUTE_PACKS * TIM_GPU_PACK;
    uint64_t spare = TIM_MIN(gpu->facts.free_bytes / 2, LARGEST_SET);
    bool is_users_limit = request->most_bytes && request->most_bytes <= spare;
    uint64_t most = is_users_limit ? request->most_bytes : spare;
    plan_levels(gpu, kernels[TIM_GPU_triad].arrays * device->granule, most, is_users_limit);

    device->sweep_start = SWEEP_START < most ? SWEEP_START : 1;
    device->sweep_bytes = request->most_bytes ? most : TIM_MIN(SWEEP_END, most);
    uint64_t first = TIM_ROUND_UP(request->least_bytes, device->granule);
    device->capacity = request->sweeps ? TIM_MIN(TIM_MAX(device->sweep_bytes, first), most) : 0;
    uint64_t bytes = TIM_MAX(device->capacity, device->compute_bytes);
    for (int level = 0; level < TIM_ERT_LEVELS; level++) {
        for (int i = 0; i < TIM_ERT_SIZES_PER_LEVEL; i++)
            bytes = TIM_MAX(bytes, device->level_bytes[level][i]);
    }
    bytes = TIM_ROUND_UP(bytes, LEAST_ALIGNMENT);

    unsigned long long start;
    uint64_t words = threads + 1;
    if (!succeeded(gpu,
                   gpu->runtime->allocate(alignment + bytes + words * sizeof(unsigned), &start)))
        return false;
    start = TIM_ROUND_UP(start, alignment);
    gpu->addresses = (struct tim_gpu_launch){ .data = start,
                                              .sums = start + bytes,
                                              .tally = start + bytes + threads * sizeof(unsigned),
                                              .one = 1 };
    return true;
}

struct tim_ert_device *tim_ert_open_gpu(const struct tim_ert_request *request,
                                        struct tim_ert_result *result)
{
    uint64_t streams = (uint64_t) most_of(&request->gpu.threads) * most_of(&request->gpu.streams);
    if (streams > TIM_GPU_MOST_STREAMS) {
        tim_inform("the GPU's threads can have at most %d streams together", TIM_GPU_MOST_STREAMS);
        return NULL;
    }
    unsigned devices;
    const struct tim_gpu_runtime *runtime = find_runtime(&devices, true);
    if (!runtime)
        return NULL;
    bool has_half = TIM_USE_CUDA_HALF || runtime != &tim_gpu_cuda;
    if (!has_half && !request->skips_type[TIM_ERT_FP16]) {
        tim_inform("half precision is not measured: " TIM_USE_CUDA_HALF_REASON);
        if (request->skips_type[TIM_ERT_FP32] && request->skips_type[TIM_ERT_FP64])
            return NULL;
    }
    struct gpu *gpu = calloc(1, sizeof *gpu);
    if (!gpu) {
        tim_inform("there is no memory for measuring the GPU");
        return NULL;
    }
    gpu->runtime = runtime;
    gpu->device = (struct tim_ert_device){ .workers = 1,
                                           .types = has_half ? TIM_ERT_TYPES : TIM_ERT_CPU_TYPES,
                                           .has_shapes = true,
                                           .compute_ops = COMPUTE_OPS,
                                           .batch_ns = BATCH_NS,
                                           .run = run,
                                           .close = close_gpu };
    result->alignment = TIM_MAX(request->alignment, LEAST_ALIGNMENT);
    if (!succeeded(gpu, runtime->open(request->gpu.index, streams, &gpu->facts)) ||
        !list_shapes(gpu, &request->gpu) || !plan_and_allocate(gpu, request, result->alignment)) {
        close_gpu(&gpu->device);
        return NULL;
    }
    struct tim_ert_peaks *peaks = &result->peaks;
    snprintf(peaks->name, sizeof peaks->name, "%s", gpu->facts.name);
    peaks->device = "gpu";
    peaks->is_gpu = true;
    peaks->index = request->gpu.index;
    peaks->kernel = runtime->name;
    peaks->threads = 1;
    return &gpu->device;
}
