#include "ert/kernel.h"

#ifdef __aarch64__
#include <arm_neon.h>

typedef float32x4_t floats;
typedef float64x2_t doubles;
typedef uint64_t words __attribute__((vector_size(sizeof(floats)), may_alias));

#define TARGET
#define CHAINS 24
/* These overwrite their addend, so the chain runs through that. */
#define STEP32 vfmaq_f32
#define STEP64 vfmaq_f64
#include "ert/kernel_loops.def"

static bool is_supported(void)
{
    return true;
}

const struct tim_ert_kernel tim_ert_neon = { .name = "neon", .is_supported = is_supported, LOOPS };
#endif
