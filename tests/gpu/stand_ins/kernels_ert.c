/* The kernels of `timemory ert`. A launch takes as long as its operations or its bytes need, at the
 * rates below, and as its arguments tell them. Nothing is computed, and every check succeeds.
 *
 *     SIM_ERT_KERNELS  a library of tests/gpu/programs/ert_on_cpu.cpp: the real source runs, and
 *                      what it did gives the time
 */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "../../../src/ert/gpu/launch.h"
#include "calls.h"

/* For each nanosecond, in blocks of BEST_BLOCK threads; other blocks get half of it. */
static const double operation_rates[] = {
    [TIM_GPU_fp16] = 2000, [TIM_GPU_fp32] = 1000, [TIM_GPU_fp64] = 500
};
enum {
    L1_RATE = 480,
    L2_RATE = 240,
    MEMORY_RATE = 120,
    BEST_BLOCK = 256,
    L2_BYTES = 4 << 20,
    COLD_NS = 50000 /* more, for the first pass over new data */
};

struct amounts {
    uint64_t operations, bytes, bytes_past_l1;
};

static struct amounts pretend(unsigned kernel, const struct tim_gpu_launch *launch,
                              uint64_t threads)
{
    uint64_t bytes = threads * launch->rounds * TIM_GPU_PACK * launch->passes;
    if (kernel == TIM_GPU_check)
        *(unsigned *) launch->tally = threads;
    if (kernel <= TIM_GPU_fp64)
        return (struct amounts){ bytes / (2 << kernel) * (launch->steps ? 2 * launch->steps : 1),
                                 2 * bytes, bytes };
    bytes *= launch->arrays;
    return (struct amounts){ 0, bytes, kernel == TIM_GPU_load_l1 ? 0 : bytes };
}

static struct amounts perform(unsigned kernel, const struct tim_gpu_launch *launch, unsigned blocks)
{
    const char *file = getenv("SIM_ERT_KERNELS");
    if (!file)
        return pretend(kernel, launch, (uint64_t) blocks * launch->block_size);
    void *library = dlopen(file, RTLD_NOW);
    struct amounts (*run)(unsigned, const struct tim_gpu_launch *, unsigned) =
        library ? dlsym(library, "run_on_cpu") : NULL;
    if (!run)
        sim_forbid("%s", dlerror());
    return run(kernel, launch, blocks);
}

static void check_arguments(const struct sim_work *work, const struct tim_gpu_launch *launch,
                            uint64_t working_set)
{
    if (work->block[0] != launch->block_size ||
        launch->first_thread + work->grid[0] * work->block[0] > launch->threads)
        sim_forbid("%s is launched in another shape than its argument says", work->name);
    if (launch->data % TIM_GPU_PACK || !sim_is_device_memory((void *) launch->data) ||
        launch->data + working_set > launch->sums ||
        launch->sums + launch->threads * sizeof(unsigned) > launch->tally ||
        !sim_is_device_memory((char *) launch->tally + sizeof(unsigned) - 1))
        sim_forbid("%s would go beyond its memory", work->name);
}

static void run(struct sim_work *work)
{
#define NAME(kernel) "tim_" #kernel,
    static const char *const names[] = { TIM_GPU_KERNELS(NAME) };

    unsigned kernel = 0;
    while (strcmp(names[kernel], work->name) != 0)
        if (++kernel == TIM_GPU_KERNEL_COUNT)
            return;
    const struct tim_gpu_launch *launch = work->arguments[0];
    uint64_t lanes = launch->kernel == TIM_GPU_load_l1 ? TIM_GPU_L1_LANES : launch->threads;
    uint64_t working_set = lanes * launch->arrays * launch->rounds * TIM_GPU_PACK;
    check_arguments(work, launch, working_set);
    struct amounts done = perform(kernel, launch, work->grid[0]);
    if (kernel != launch->kernel)
        return;

    double ns = (double) done.bytes / (!done.bytes_past_l1       ? L1_RATE
                                       : working_set <= L2_BYTES ? L2_RATE
                                                                 : MEMORY_RATE);
    if (kernel <= TIM_GPU_fp64 && (double) done.operations / operation_rates[kernel] > ns)
        ns = (double) done.operations / operation_rates[kernel];
    /* The streams share the device. */
    ns *= (double) launch->threads / (work->grid[0] * work->block[0]);
    /* Real work is slow here, so the device is too, which keeps the passes few. */
    ns *= getenv("SIM_ERT_KERNELS") ? 1000 : 1;
    work->ns = (uint64_t) (launch->block_size == BEST_BLOCK ? ns : 2 * ns) +
               (launch->earlier_passes ? 0 : COLD_NS);
}

SIM_KERNEL_NAMED("tim_", run)

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function,
                                                     int block_size, size_t shared_bytes)
{
    return DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor,
                  IN_CONTEXT(GIVE(blocks, block_size < 64 ? 32 : 2048 / block_size)), blocks,
                  function, block_size, shared_bytes);
}
