/* What kernels.cu needs, for nvcc. PTX fixes the instructions, and spares the slow cuda_fp16.h. */
#ifndef TIM_ERT_GPU_DIALECT_NVIDIA_H
#define TIM_ERT_GPU_DIALECT_NVIDIA_H

#define KERNEL extern "C" __global__ __launch_bounds__(TIM_GPU_MOST_BLOCK) void
#define DEVICE __device__ __forceinline__
#define BLOCK_INDEX blockIdx.x
#define THREAD_INDEX threadIdx.x

struct pack {
    unsigned words[4];
};

/* What one instruction works on. */
typedef unsigned halves;
typedef float floats;

#define LOAD_PACK(instruction)                                                       \
    pack value;                                                                      \
    asm volatile(instruction " {%0, %1, %2, %3}, [%4];"                              \
                 : "=r"(value.words[0]), "=r"(value.words[1]), "=r"(value.words[2]), \
                   "=r"(value.words[3])                                              \
                 : "l"(address)                                                      \
                 : "memory");                                                        \
    return value

DEVICE pack load(unsigned long long address)
{
    LOAD_PACK("ld.global.ca.v4.u32");
}

DEVICE pack load_past_l1(unsigned long long address)
{
    LOAD_PACK("ld.global.cg.v4.u32");
}

DEVICE void store(unsigned long long address, pack value)
{
    asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(address), "r"(value.words[0]),
                 "r"(value.words[1]), "r"(value.words[2]), "r"(value.words[3])
                 : "memory");
}

DEVICE halves multiply_add(halves value, halves factor, halves term)
{
    asm("fma.rn.f16x2 %0, %0, %1, %2;" : "+r"(value) : "r"(factor), "r"(term));
    return value;
}

DEVICE halves add(halves value, halves term)
{
    asm("add.rn.f16x2 %0, %0, %1;" : "+r"(value) : "r"(term));
    return value;
}

template <typename Real> DEVICE Real multiply_add(Real value, Real factor, Real term)
{
    return fma(value, factor, term);
}

template <typename Real> DEVICE Real add(Real value, Real term)
{
    return value + term;
}

DEVICE void count_one(unsigned *tally)
{
    atomicAdd(tally, 1);
}

#endif
