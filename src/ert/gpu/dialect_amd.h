/* What kernels.cu needs, for Clang's HIP. Built-ins spare ROCm's headers and device libraries. */
#ifndef TIM_ERT_GPU_DIALECT_AMD_H
#define TIM_ERT_GPU_DIALECT_AMD_H

#define KERNEL \
    extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, TIM_GPU_MOST_BLOCK))) void
#define DEVICE inline __attribute__((device, always_inline))
#define BLOCK_INDEX __builtin_amdgcn_workgroup_id_x()
#define THREAD_INDEX __builtin_amdgcn_workitem_id_x()

typedef unsigned four_words __attribute__((ext_vector_type(4)));
typedef __attribute__((address_space(1))) four_words global_words;

struct pack {
    four_words words;
};

/* What one instruction works on. Since gfx90a, the peak in single precision takes pairs too. */
typedef _Float16 halves __attribute__((ext_vector_type(2)));
typedef float floats __attribute__((ext_vector_type(2)));

DEVICE pack load(unsigned long long address)
{
    return { *(const global_words *) address };
}

/* Each architecture has its own bits for that, and a volatile load gets them. */
DEVICE pack load_past_l1(unsigned long long address)
{
    return { *(const volatile global_words *) address };
}

DEVICE void store(unsigned long long address, pack value)
{
    *(global_words *) address = value.words;
}

template <typename Reals> DEVICE Reals multiply_add(Reals value, Reals factor, Reals term)
{
#pragma clang fp contract(fast)
    return value * factor + term;
}

template <typename Reals> DEVICE Reals add(Reals value, Reals term)
{
    return value + term;
}

DEVICE void count_one(unsigned *tally)
{
    __atomic_fetch_add(tally, 1, __ATOMIC_RELAXED);
}

#endif
