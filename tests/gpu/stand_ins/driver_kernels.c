/* Modules and launches. No code is loaded: a function is its name. */
#include <string.h>

#include "calls.h"

static struct sim_kernel *kernels;

void sim_add_kernel(struct sim_kernel *kernel)
{
    sim_lock();
    kernel->next = kernels;
    kernels = kernel;
    sim_unlock();
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    return DRIVER(cuModuleLoadData, IN_CONTEXT(GIVE(module, sim_allocate(1))), module, image);
}

CUresult cuModuleUnload(CUmodule module)
{
    return DRIVER(cuModuleUnload, CUDA_SUCCESS, module);
}

static CUresult find(CUfunction *function, const char *name)
{
    size_t size = strlen(name) + 1;
    *function = sim_allocate(sizeof **function);
    return GIVE(&(*function)->name, memcpy(sim_allocate(size), name, size));
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    return DRIVER(cuModuleGetFunction, find(function, name), function, module, name);
}

static CUresult launch(CUstream stream, struct sim_work *work)
{
    const struct sim_kernel *kernel = kernels;
    unsigned threads = work->block[0] * work->block[1] * work->block[2];

    if (!threads || threads > 1024 || !work->grid[0] || !work->grid[1] || !work->grid[2])
        return CUDA_ERROR_INVALID_VALUE;
    while (kernel && !strstr(work->name, kernel->name))
        kernel = kernel->next;
    if (kernel)
        kernel->run(work);
    else if (strstr(work->name, "spin"))
        work->ns = *(const uint64_t *) work->arguments[0];
    return sim_submit(stream, work);
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **arguments, void **extra)
{
    struct sim_work work = {
        SIM_KERNEL,
        SIM_KERNEL_NS,
        function->name,
        { grid_x, grid_y, grid_z },
        { block_x, block_y, block_z },
        shared_bytes,
        .arguments = arguments,
    };
    return DRIVER_AS(cuLaunchKernel, cuLaunchKernel_params, function->name,
                     SIM_LOCKED(launch(stream, &work)), function, grid_x, grid_y, grid_z, block_x,
                     block_y, block_z, shared_bytes, stream, arguments, extra);
}
