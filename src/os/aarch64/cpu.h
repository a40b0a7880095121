#ifndef TIM_OS_AARCH64_CPU_H
#define TIM_OS_AARCH64_CPU_H

#include "os/generic/text.h"

#define TIM_CPU_CLOCKSOURCE "arch_sys_counter"

/* Without the barrier the processor may read the counter early, even before an earlier reading. */
TIM_INLINE uint64_t tim_cpu_counter(void)
{
    uint64_t ticks;
    __asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}

TIM_INLINE double tim_cpu_sqrt(double value)
{
    __asm__("fsqrt %d0, %d0" : "+w"(value));
    return value;
}

/* The control register, which is 0 by default, above the flags. Each has 32 bits in use. */
TIM_INLINE uint64_t tim_cpu_mask_float_traps(void)
{
    uint64_t control;
    uint64_t flags;
    __asm__ volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(control), "=r"(flags));
    if (TIM_UNLIKELY(control))
        __asm__ volatile("msr fpcr, xzr");
    TIM_SIGNAL_FENCE();
    return control << 32 | flags;
}

TIM_INLINE void tim_cpu_restore_float_state(uint64_t state)
{
    TIM_SIGNAL_FENCE();
    if (TIM_UNLIKELY(state >> 32))
        __asm__ volatile("msr fpcr, %0" : : "r"(state >> 32));
    __asm__ volatile("msr fpsr, %0" : : "r"(state & UINT32_MAX));
}

#define tim_cpu_add(word, amount) ((void) TIM_FETCH_ADD(*(word), amount))
#define tim_cpu_store_fence() __asm__ volatile("dmb ishst" ::: "memory")
#define tim_cpu_load_fence() __asm__ volatile("dmb ishld" ::: "memory")

/* XPACLRI, which does nothing on a processor without pointer authentication. */
TIM_INLINE uintptr_t tim_cpu_plain_address(uintptr_t saved)
{
    __asm__("mov x30, %0; hint #7; mov %0, x30" : "+r"(saved) : : "x30");
    return saved;
}

#endif
