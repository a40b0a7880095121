#include "ert/kernel.h"

#ifdef __x86_64__
#include <emmintrin.h>

typedef __m128 floats;
typedef __m128d doubles;
typedef uint64_t words __attribute__((vector_size(sizeof(floats)), may_alias));

#define TARGET
#define CHAINS 12
#define STEP32(x, factor, term) ((x) * (factor) + (term))
#define STEP64 STEP32
#define STREAM(at, value) _mm_stream_si128((__m128i *) (at), (__m128i) (value))
#define STREAM_FENCE _mm_sfence
#include "ert/kernel_loops.def"

static bool is_supported(void)
{
    return true;
}

const struct tim_ert_kernel tim_ert_sse2 = { .name = "sse2", .is_supported = is_supported, LOOPS };
#endif
