#include <errno.h>
#include <stdarg.h>

#include "signatures.h"

long sig_integers(long a, long b, long c, long d, long e, long f, long g, long h, char i)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9L * i;
}

double sig_reals(double a, float b, double c, double d, double e, double f, double g, double h,
                 double i, double j)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j;
}

long double sig_long_double(long double a, int b, long double c)
{
    return a / b + c;
}

long double complex sig_long_complex(long double complex a)
{
    return a / 3;
}

__int128 sig_wide_integer(__int128 a, __int128 b)
{
    return a * b;
}

struct mixed sig_mixed(struct mixed a, struct reals b)
{
    return (struct mixed){ a.whole + 1, a.real + b.first * b.second };
}

struct reals sig_two_reals(struct reals a)
{
    return (struct reals){ a.second / 3, a.first / 7 };
}

struct large sig_large(struct large a, int b)
{
    for (int i = 0; i < 100; i++)
        a.items[i] += (long) b * i;
    return a;
}

double sig_variadic(int pairs, ...)
{
    va_list rest;
    va_start(rest, pairs);
    double sum = 0;
    for (int i = 0; i < pairs; i++) {
        int factor = va_arg(rest, int);
        sum = 2 * sum + factor * va_arg(rest, double);
    }
    va_end(rest);
    return sum;
}

two_reals sig_vector(two_reals a, two_reals b)
{
    return a / b;
}

#ifdef __x86_64__
AVX __m256d sig_avx(__m256d a, __m256d b, __m256d c, __m256d d, __m256d e, __m256d f, __m256d g,
                    __m256d h, __m256d i)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i;
}

AVX512 __m512d sig_avx512(__m512d a, __m512d b, __m512d c, __m512d d, __m512d e, __m512d f,
                          __m512d g, __m512d h, __m512d i)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i;
}
#else
SVE svfloat64_t sig_sve(svbool_t lanes, svfloat64_t a, svfloat64_t b)
{
    return svdiv_x(lanes, a, b);
}
#endif

int sig_errno(int next)
{
    int found = errno;
    errno = next;
    return found;
}

double sig_third(void)
{
    volatile double one = 1;
    return one / 3;
}
