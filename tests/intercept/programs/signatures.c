/* Prints every bit of each result. The first laps take the slow path and later ones the inlined. */
#include <errno.h>
#include <fenv.h>
#include <stdio.h>
#include <string.h>

#include "signatures.h"

#define LAPS 600

static void scalars(int n)
{
    double x = n + 0.1;
    printf("%ld\n", sig_integers(n, 2, 3, 4, 5, 6, 7, -n, 9));
    printf("%a\n", sig_reals(x, 2.5F, 3 * x, 4, 5 * x, 6, 7 * x, 8 * x, 9, -x));
    printf("%La\n", sig_long_double(x, 3, 1e-17L));
    long double complex pair = sig_long_complex(x + 2 * x * I);
    printf("%La %La\n", creall(pair), cimagl(pair));
    __int128 wide = sig_wide_integer((__int128) n << 60, 12345);
    printf("%lx %lx\n", (long) (wide >> 64), (long) wide);
    struct mixed mixed = sig_mixed((struct mixed){ n, x }, (struct reals){ 2 * x, 3 });
    printf("%ld %a\n", mixed.whole, mixed.real);
    struct reals reals = sig_two_reals((struct reals){ x, 5 * x });
    printf("%a %a\n", reals.first, reals.second);
    struct large large = sig_large((struct large){ { [0] = n, [50] = 7, [99] = -n } }, n);
    printf("%ld %ld %ld\n", large.items[0], large.items[50], large.items[99]);
    printf("%a\n", sig_variadic(11, 1, x, 2, 2., 3, 3., 4, 4., 5, 5., 6, x, 7, 7., 8, 8., 9, 9., n,
                                x, 11, x));
    two_reals two = sig_vector((two_reals){ x, 2 * x }, (two_reals){ 3, 7 });
    printf("%a %a\n", two[0], two[1]);

    errno = n;
    int found = sig_errno(n + 1);
    int left = errno;
    fesetround(n % 2 ? FE_UPWARD : FE_DOWNWARD);
    feclearexcept(FE_ALL_EXCEPT);
    double third = sig_third();
    int raised = fetestexcept(FE_ALL_EXCEPT);
    int rounding = fegetround();
    fesetround(FE_TONEAREST);
    printf("%d %d %a %d %d\n", found, left, third, raised, rounding);
}

#ifdef __x86_64__
static AVX void avx(int n)
{
    __m256d v = { n, 2, n + 3.5, -n };
    __m256d sum = sig_avx(v, v + 1, v + 2, v + 3, v + 4, v + 5, v + 6, v + 7, v + 8);
    printf("%a %a %a %a\n", sum[0], sum[1], sum[2], sum[3]);
}

static AVX512 void avx512(int n)
{
    __m512d v = { n, 2, n + 3.5, -n, 5, 2 * n, 7, n + 8 };
    __m512d sum = sig_avx512(v, v + 1, v + 2, v + 3, v + 4, v + 5, v + 6, v + 7, v + 8);
    for (int i = 0; i < 8; i++)
        printf("%a\n", sum[i]);
}
#else
static SVE void sve(int n)
{
    svbool_t all = svptrue_b64();
    svfloat64_t lanes = svcvt_f64_x(all, svindex_s64(n, 3));
    printf("%a\n", svadda(all, 0, sig_sve(all, lanes, svdup_f64(7))));
}
#endif

int main(int argc, char **argv)
{
    const char *kind = argc > 1 ? argv[1] : "";
#ifdef __x86_64__
    void (*lap)(int) = strcmp(kind, "avx") == 0       ? avx
                       : strcmp(kind, "avx512f") == 0 ? avx512
                                                      : scalars;
#else
    void (*lap)(int) = strcmp(kind, "sve") == 0 ? sve : scalars;
#endif
    for (int n = 0; n < LAPS; n++)
        lap(n);
    return 0;
}
