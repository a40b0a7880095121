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

/* Loading the register costs far more than reading it. The fences keep arithmetic on its side. */
TIM_INLINE uint32_t tim_cpu_mask_float_traps(void)
{
    uint32_t state = _mm_getcsr();
    if (TIM_UNLIKELY((state & ~_MM_EXCEPT_MASK) != _MM_MASK_MASK))
        _mm_setcsr((state & _MM_EXCEPT_MASK) | _MM_MASK_MASK);
    TIM_SIGNAL_FENCE();
    return state;
}

TIM_INLINE void tim_cpu_restore_float_state(uint64_t state)
{
    TIM_SIGNAL_FENCE();
    if (_mm_getcsr() != state)
        _mm_setcsr((uint32_t) state);
}

TIM_INLINE void tim_cpu_add(uint64_t *word, uint64_t amount)
{
    __asm__("addq %1, %0" : "+m"(*word) : "er"(amount));
}

/* x86 keeps stores in order, and loads too, so only the compiler needs telling. */
#define tim_cpu_store_fence() TIM_SIGNAL_FENCE()
#define tim_cpu_load_fence() TIM_SIGNAL_FENCE()
#define tim_cpu_plain_address(saved) (saved)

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

/* Whether a short text reaches into a second block is too random to branch on. So both functions
 * always read two blocks, of which the second may be the first again. */

TIM_INLINE size_t tim_cpu_text_length(const char *text)
{
    size_t offset = (uintptr_t) text % 16;
    const char *block = text - offset;
    unsigned ends = tim_cpu_equal_bytes(block, _mm_setzero_si128());
    ends |= tim_cpu_equal_bytes(block + (size_t) !(ends >> offset) * 16, _mm_setzero_si128()) << 16;
    if (TIM_LIKELY(ends >> offset))
        return (unsigned) __builtin_ctz(ends >> offset);
    for (block += 32; !(ends = tim_cpu_equal_bytes(block, _mm_setzero_si128()));)
        block += 16;
    return (size_t) (block - text) + (unsigned) __builtin_ctz(ends);
}

/* Assembly again: the ignored bytes before a label hold its note, which other threads may write. */
TIM_INLINE unsigned tim_cpu_differing_bytes(const char *aligned, const char *other)
{
    __m128i bytes;
    __asm__("movdqu %1, %0" : "=x"(bytes) : "m"(*(const __m128i_u *) other));
    return tim_cpu_equal_bytes(aligned, bytes) ^ 0xffff;
}

/* A block is read only once all before it have matched, which shows that the text goes on. Bytes
 * past the terminator may be undefined, so for Valgrind they are masked before any test. */
TIM_INLINE bool tim_cpu_text_equals(const char *text, const char *known, size_t length,
                                    uint32_t mask)
{
    size_t offset = (uintptr_t) text % 16;
    size_t end = offset + length; /* where the terminator is, from the start of the first block */
    text -= offset;
    known -= offset;
    uint64_t wanted = (uint64_t) mask << offset;
    if (TIM_UNLIKELY(tim_cpu_differing_bytes(text, known) & wanted))
        return false;
    if (TIM_UNLIKELY(end >= 32)) {
        for (; end >= 32; end -= 16)
            if (tim_cpu_differing_bytes(text += 16, known += 16))
                return false;
        wanted = (UINT64_C(2) << end) - 1;
    }
    return !(tim_cpu_differing_bytes(text + (end & 16), known + (end & 16)) & wanted >> 16);
}

#endif
