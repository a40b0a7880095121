#include "ert/kernel.h"

#ifdef __x86_64__
#include <immintrin.h>

typedef __m512 floats;
typedef __m512d doubles;
typedef uint64_t words __attribute__((vector_size(sizeof(floats)), may_alias));

#define TARGET __attribute__((target("avx512f")))
#define CHAINS 16
#define STEP32 _mm512_fmadd_ps
#define STEP64 _mm512_fmadd_pd
#define STREAM(at, value) _mm512_stream_si512((void *) (at), (__m512i) (value))
#define STREAM_FENCE _mm_sfence
#include "ert/kernel_loops.def"

static bool is_supported(void)
{
    return __builtin_cpu_supports("avx512f");
}

const struct tim_ert_kernel tim_ert_avx512 = {
    .name = "avx512", .is_supported = is_supported, .rival = &tim_ert_avx2, LOOPS
};
#endif
