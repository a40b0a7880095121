/* What differs between processors. Each sub-folder provides:
 *
 *   TIM_CPU_CLOCKSOURCE     the kernel's name for the cycle counter, or NULL if there is none
 *   tim_cpu_counter()       that counter
 *   tim_cpu_sqrt(x)         a square root that needs no libm
 *   tim_cpu_mask_float_traps()
 *                           returns the floating-point state, for tim_cpu_restore_float_state
 *   tim_cpu_add(word, n)    an addition that a signal cannot come in the middle of
 *   tim_cpu_store_fence()   earlier stores become visible before later ones
 *   tim_cpu_load_fence()    earlier loads complete before later ones
 *   tim_cpu_plain_address(saved)
 *                           a return address from the stack, without its signature
 *   tim_cpu_text_length(text)
 *   tim_cpu_text_equals(text, known, length, tim_text_mask(length))
 *                           whether the caller's `text` equals `known`, which has that length and
 *                           TIM_TEXT_MARGIN readable bytes before its start and after its end
 */
#ifndef TIM_OS_CPU_H
#define TIM_OS_CPU_H

#include "os/compiler.h"

#define TIM_TEXT_MARGIN 16

/* A bit for each byte of a text and for its terminator, as far as they fit. */
TIM_INLINE uint32_t tim_text_mask(size_t length)
{
    return (2U << TIM_MIN(length, 31)) - 1;
}

#if defined(__x86_64__) && !defined(TIM_GENERIC_CPU)
#include "os/x86_64/cpu.h"
#elif defined(__aarch64__) && defined(__LP64__) && !defined(TIM_GENERIC_CPU)
#include "os/aarch64/cpu.h"
#else
#include "os/generic/cpu.h"
#endif

TIM_INLINE void tim_end_quiet_floats(const uint64_t *state)
{
    tim_cpu_restore_float_state(*state);
}

/* To the end of the block, arithmetic springs none of the host's traps and raises none of its
 * flags. Only for results that go to memory: the compiler may delay any other. */
#define TIM_QUIET_FLOATS                                                          \
    __attribute__((cleanup(tim_end_quiet_floats), unused)) uint64_t host_floats = \
        tim_cpu_mask_float_traps()

#endif
