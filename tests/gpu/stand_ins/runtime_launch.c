/* What the code that nvcc generates calls; see the toolkit's crt/host_runtime.h. */
#include "runtime.h"

struct CUkern_st {
    const void *host_function;
    struct CUfunc_st function;
    cudaKernel_t next;
};

static cudaKernel_t kernels;
static __thread struct {
    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
} configuration;

void **__cudaRegisterFatBinary(void *binary)
{
    (void) binary;
    return sim_allocate(sizeof(void *));
}

void __cudaRegisterFatBinaryEnd(void)
{
}

void __cudaUnregisterFatBinary(void)
{
}

void __cudaRegisterVar(void)
{
}

char __cudaInitModule(void)
{
    return 1;
}

void __cudaRegisterFunction(void **binary, const char *host_function, const char *name)
{
    (void) binary;
    cudaKernel_t kernel = sim_allocate(sizeof *kernel);
    *kernel = (struct CUkern_st){ host_function, { name }, kernels };
    kernels = kernel;
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream)
{
    configuration = (__typeof__(configuration)){ grid, block, shared_bytes, stream };
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                       cudaStream_t *stream)
{
    *grid = configuration.grid;
    *block = configuration.block;
    *shared_bytes = configuration.shared_bytes;
    *stream = configuration.stream;
    return cudaSuccess;
}

cudaError_t __cudaGetKernel(cudaKernel_t *kernel, const void *host_function)
{
    for (*kernel = kernels; *kernel; *kernel = (*kernel)->next) {
        if ((*kernel)->host_function == host_function)
            return cudaSuccess;
    }
    sim_forbid("a function is launched that is no kernel");
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void **arguments,
                               size_t shared_bytes, cudaStream_t stream)
{
    return RUNTIME_AS(
        cudaLaunchKernel, v7000, cudaLaunchKernel_v7000_params, kernel->function.name,
        STARTED(cuLaunchKernel(&kernel->function, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                               shared_bytes, stream, arguments, NULL)),
        kernel->host_function, grid, block, arguments, shared_bytes, stream);
}

cudaError_t cudaLaunchKernel(const void *host_function, dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes, cudaStream_t stream)
{
    cudaKernel_t kernel;
    __cudaGetKernel(&kernel, host_function);
    return __cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}
