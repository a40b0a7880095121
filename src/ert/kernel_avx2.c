#include "ert/kernel.h"

#ifdef __x86_64__
#include <immintrin.h>

typedef __m256 floats;
typedef __m256d doubles;
typedef uint64_t words __attribute__((vector_size(sizeof(floats)), may_alias));

#define TARGET __attribute__((target("avx2,fma")))
#define CHAINS 12
#define STEP32 _mm256_fmadd_ps
#define STEP64 _mm256_fmadd_pd
#define STREAM(at, value) _mm256_stream_si256((__m256i *) (at), (__m256i) (value))
#define STREAM_FENCE _mm_sfence
#include "ert/kernel_loops.def"

static bool is_supported(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

const struct tim_ert_kernel tim_ert_avx2 = { .name = "avx2", .is_supported = is_supported, LOOPS };
#endif
