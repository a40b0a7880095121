#include "ert/kernel.h"

typedef float floats;
typedef double doubles;
typedef uint64_t words;

#define TARGET
#define CHAINS 12
#define STEP32(x, factor, term) ((x) * (factor) + (term))
#define STEP64 STEP32
#include "ert/kernel_loops.def"

static bool is_supported(void)
{
    return true;
}

const struct tim_ert_kernel tim_ert_plain = { .name = "plain",
                                              .is_supported = is_supported,
                                              LOOPS };
