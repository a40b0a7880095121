/* The measured loops, once for each instruction set. Every pass leaves its mark in the result. */
#ifndef TIM_ERT_KERNEL_H
#define TIM_ERT_KERNEL_H

#include "ert/device.h"

/* A whole number of groups of accumulators, in every kernel. */
#define TIM_ERT_COMPUTE_BYTES 3072

/* `bytes` is a multiple of TIM_CACHE_LINE. Each pass adds (ops + 1) / 2 to every element. */
typedef void tim_ert_compute(void *data, size_t bytes, unsigned ops, uint64_t passes);

/* The arrays follow each other, and have `bytes` each, a multiple of TIM_ERT_BLOCK. The elements
 * are integers, so that the result is exact after any number of passes. Copy and triad swap a and b
 * for the odd passes, counting from `first`. Returns the sum of the loading patterns, else 0. */
typedef uint64_t tim_ert_move(void *data, size_t bytes, uint64_t first, uint64_t passes);

struct tim_ert_kernel {
    const char *name;
    bool (*is_supported)(void);
    const struct tim_ert_kernel *rival; /* narrower, and yet faster on some processors; or NULL */
    tim_ert_compute *compute[TIM_ERT_CPU_TYPES];
    tim_ert_move *move[TIM_ERT_PATTERNS]; /* NULL where the instructions are lacking */
};

extern const struct tim_ert_kernel tim_ert_avx512, tim_ert_avx2, tim_ert_sse2, tim_ert_neon,
    tim_ert_plain;

/* NULL names the widest that this processor runs. Returns NULL after a message. */
const struct tim_ert_kernel *tim_ert_choose_kernel(const char *name);

#endif
