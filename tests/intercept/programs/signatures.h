/* A function for each way in which x86-64 and aarch64 pass arguments and results. */
#ifndef TESTS_SIGNATURES_H
#define TESTS_SIGNATURES_H

#include <complex.h>

#ifdef __x86_64__
#include <immintrin.h>
#else
#include <arm_sve.h>
#endif

typedef double two_reals __attribute__((vector_size(16)));

struct mixed {
    long whole;
    double real;
};

struct reals {
    double first, second;
};

struct large {
    long items[100];
};

long sig_integers(long a, long b, long c, long d, long e, long f, long g, long h, char i);
double sig_reals(double a, float b, double c, double d, double e, double f, double g, double h,
                 double i, double j);
long double sig_long_double(long double a, int b, long double c);
long double complex sig_long_complex(long double complex a);
__int128 sig_wide_integer(__int128 a, __int128 b);
struct mixed sig_mixed(struct mixed a, struct reals b);
struct reals sig_two_reals(struct reals a);
struct large sig_large(struct large a, int b);
double sig_variadic(int pairs, ...);
two_reals sig_vector(two_reals a, two_reals b);
int sig_errno(int next);
double sig_third(void);

#ifdef __x86_64__
#define AVX __attribute__((target("avx")))
#define AVX512 __attribute__((target("avx512f")))

AVX __m256d sig_avx(__m256d a, __m256d b, __m256d c, __m256d d, __m256d e, __m256d f, __m256d g,
                    __m256d h, __m256d i);
AVX512 __m512d sig_avx512(__m512d a, __m512d b, __m512d c, __m512d d, __m512d e, __m512d f,
                          __m512d g, __m512d h, __m512d i);
#else
#define SVE __attribute__((target("+sve")))

SVE svfloat64_t sig_sve(svbool_t lanes, svfloat64_t a, svfloat64_t b);
#endif

#endif
