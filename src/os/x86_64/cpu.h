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
    unsigned ends = tim_cpu_equal_bytes(block, _mm_setzero_si128()) >> offset << offset;
    /* Whether a short text reaches into a second block is too random to branch on. */
    block += (size_t) (ends == 0) * 16;
    ends = ends ? ends : tim_cpu_equal_bytes(block, _mm_setzero_si128());
    while (TIM_UNLIKELY(!ends)) {
        block += 16;
        ends = tim_cpu_equal_bytes(block, _mm_setzero_si128());
    }
    return (size_t) (block - text) + (unsigned) __builtin_ctz(ends);
}

/* Bytes past the terminator may be undefined, so for Valgrind they are masked before any test. */
TIM_INLINE bool tim_cpu_text_equals(const char *text, const char *known, size_t length,
                                    uint32_t mask)
{
    size_t offset = (uintptr_t) text % 16;
    unsigned equal =
        tim_cpu_equal_bytes(text - offset, _mm_loadu_si128((const __m128i *) (known - offset)));
    unsigned differing = ~equal >> offset & mask;
    for (size_t matched = 0; TIM_UNLIKELY(differing);) {
        matched += (unsigned) __builtin_ctz(differing);
        /* Only a match up to the end of a block, with no terminator, shows that the text goes on.
         */
        if (((uintptr_t) text + matched) % 16 != 0)
            return false;
        equal = tim_cpu_equal_bytes(text + matched,
                                    _mm_loadu_si128((const __m128i *) (known + matched)));
        if (!(equal & 1))
            return false;
        differing = ~equal & tim_text_mask(length - matched);
    }
    return true;
}

#endif
