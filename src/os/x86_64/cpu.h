#ifndef TIM_OS_X86_64_CPU_H
#define TIM_OS_X86_64_CPU_H

#include <emmintrin.h>
#include <string.h>

#include "os/compiler.h"

#define TIM_CPU_CLOCKSOURCE "tsc"

TIM_INLINE uint64_t tim_cpu_counter(void)
{
    return __builtin_ia32_rdtsc();
}

TIM_INLINE double tim_cpu_sqrt(double value)
{
    return _mm_cvtsd_f64(_mm_sqrt_pd(_mm_set_sd(value)));
}

/* x86 keeps stores in order, and loads too, so only the compiler needs telling. */
#define tim_cpu_store_fence() TIM_SIGNAL_FENCE()
#define tim_cpu_load_fence() TIM_SIGNAL_FENCE()

/* The caller's text is read in aligned blocks. Such a block never reaches into another page, and
 * Valgrind accepts one that is partly outside an allocation; an unaligned load has neither
 * property. Written in assembly so that a sanitized build does not check the bytes we ignore. */
TIM_INLINE unsigned tim_cpu_equal_bytes(const char *aligned, __m128i other)
{
#ifdef __clang__
    typedef const char block[16];
#else
    typedef const char
        block[]; /* given a size, GCC may conclude that a smaller array is not read */
#endif
    __asm__("pcmpeqb (%1), %0" : "+x"(other) : "r"(aligned), "m"(*(block *) aligned));
    return (unsigned) _mm_movemask_epi8(other);
}

TIM_INLINE size_t tim_cpu_text_length(const char *text)
{
    size_t offset = (uintptr_t) text % 16;
    const char *block = text - offset;
    unsigned ends = tim_cpu_equal_bytes(block, _mm_setzero_si128()) >> offset;
    if (TIM_LIKELY(ends))
        return (size_t) __builtin_ctz(ends);
    do {
        block += 16;
        ends = tim_cpu_equal_bytes(block, _mm_setzero_si128());
    } while (!ends);
    return (size_t) (block - text) + (size_t) __builtin_ctz(ends);
}

TIM_INLINE bool tim_cpu_text_equals(const char *text, const char *known, size_t length)
{
    size_t offset = (uintptr_t) text % 16;
    size_t last = offset + length; /* where the terminator is, from the start of the block */
    text -= offset;
    known -= offset;
    unsigned ignored = (1U << offset) - 1;
    for (;;) {
        unsigned equal = tim_cpu_equal_bytes(text, _mm_loadu_si128((const __m128i *) known));
        size_t first_difference = (size_t) __builtin_ctz(~(equal | ignored));
        if (TIM_LIKELY(first_difference > last))
            return true;
        if (first_difference < 16)
            return false;
        /* The whole block matched and held no terminator, so the text goes on. */
        text += 16;
        known += 16;
        last -= 16;
        ignored = 0;
    }
}

#endif
