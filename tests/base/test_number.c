#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "base/random.h"
#include "os/compiler.h"
#include "unit.h"

#define CASES 50000

/* Exactly the promised room, so that AddressSanitizer sees a write past it. */
static char out[TIM_NUMBER_SIZE];

static const char *ended(char *end)
{
    assert_in_range(end - out, 1, TIM_NUMBER_SIZE - 1);
    *end = '\0';
    return out;
}

static void check_integer(uint64_t value)
{
    char expected[32];
    snprintf(expected, sizeof expected, "%" PRIu64, value);
    assert_string_equal(ended(tim_format_unsigned(out, value)), expected);
    snprintf(expected, sizeof expected, "%" PRId64, (int64_t) value);
    assert_string_equal(ended(tim_format_signed(out, (int64_t) value)), expected);
}

static void integers_match_printf(void **state)
{
    (void) state;
    uint64_t ten = 1;
    for (int bit = 0; bit < 64; bit++, ten *= 10) {
        for (uint64_t near = 0; near < 3; near++) {
            check_integer((UINT64_C(1) << bit) + near - 1);
            check_integer(ten + near - 1);
            check_integer(-(ten + near - 1));
        }
    }
    uint64_t seed = 1;
    for (int i = 0; i < CASES; i++)
        check_integer(next_random(&seed) >> i % 64);
}

static void decimals_of_fifteen_digits_survive(void **state)
{
    (void) state;
    uint64_t seed = 2;
    for (int i = 0; i < CASES; i++) {
        char expected[64];
        uint64_t digits = next_random(&seed) % UINT64_C(1000000000000000) >> i % 45;
        snprintf(expected, sizeof expected, "%" PRIu64 "e%d", digits, i % 16 - 8);
        double value = strtod(expected, NULL) * (i % 7 || !digits ? 1 : -1);
        int length = snprintf(expected, sizeof expected, "%.15g", value);
        if (!strpbrk(expected, ".e"))
            snprintf(expected + length, sizeof expected - (size_t) length, ".0");
        assert_string_equal(ended(tim_format_real(out, value)), expected);
    }
}

/* `text` is `value` rounded to a multiple of `step`, or to 15 digits if that is coarser. */
static void check_rounding(const char *text, double value, long double step)
{
    char *end;
    long double error = fabsl(strtold(text, &end) - value);
    if (*end || error > step / 2 + fabsl(value) * 6e-15L)
        fail_msg("%.17g was written as %s", value, text);
}

static void every_magnitude_is_rounded_properly(void **state)
{
    (void) state;
    uint64_t seed = 3;
    for (int i = 0; i < CASES; i++) {
        uint64_t bits = next_random(&seed) >> (i % 10 ? 0 : i % 63); /* some are subnormal */
        double value;
        memcpy(&value, &bits, sizeof value);
        if (!isfinite(value) || value == 0)
            continue;
        check_rounding(ended(tim_format_real(out, value)), value, 0);
        assert_non_null(strpbrk(out, ".e"));

        int decimals = i % (TIM_MOST_DECIMALS + 1);
        char expected[64];
        int length = snprintf(expected, sizeof expected, "%.*e", decimals, value);
        assert_int_equal(strlen(ended(tim_format_scientific(out, value, decimals))), length);
        check_rounding(out, value, powl(10, floorl(log10l(fabsl(value))) - decimals));
        if (decimals < 6)
            assert_string_equal(out, expected);
    }
}

static void fixed_matches_printf(void **state)
{
    (void) state;
    uint64_t seed = 4;
    for (int i = 0; i < CASES; i++) {
        double value = ldexp((double) next_random(&seed), (int) (next_random(&seed) % 140) - 125);
        int decimals = i % (TIM_MOST_DECIMALS + 1);
        char expected[64];
        int length = snprintf(expected, sizeof expected, "%.*f", decimals, value);
        assert_int_equal(strlen(ended(tim_format_fixed(out, value, decimals))), length);
        check_rounding(out, value, powl(10, -decimals));
        if (value * pow(10, decimals) < 1e9)
            assert_string_equal(out, expected);
    }
}

static void edges(void **state)
{
    (void) state;
    const struct {
        double value;
        const char *real, *fixed, *scientific;
    } cases[] = {
        { 0.0, "0.0", "0.00", "0.00e+00" },
        { -0.0, "0.0", "0.00", "0.00e+00" },
        { -0.001, "-0.001", "0.00", "-1.00e-03" },
        { -1.5, "-1.5", "-1.50", "-1.50e+00" },
        { 9.999, "9.999", "10.00", "1.00e+01" },
        { 0.00001, "1e-05", "0.00", "1.00e-05" },
        { 1 - DBL_EPSILON, "1.0", "1.00", "1.00e+00" },
        { 1e15, "1e+15", "1000000000000000.00", "1.00e+15" },
        { 1e24, "1e+24", "1.00e+24", "1.00e+24" },
        { NAN, "nan", "nan", "nan" },
        { INFINITY, "inf", "inf", "inf" },
        { -INFINITY, "-inf", "-inf", "-inf" },
    };
    for (size_t i = 0; i < TIM_COUNT_OF(cases); i++) {
        double value = cases[i].value;
        assert_string_equal(ended(tim_format_real(out, value)), cases[i].real);
        assert_string_equal(ended(tim_format_fixed(out, value, 2)), cases[i].fixed);
        assert_string_equal(ended(tim_format_scientific(out, value, 2)), cases[i].scientific);
    }
    assert_string_equal(ended(tim_format_fixed(out, 2.75, -4)), "3");
    assert_int_equal(strlen(ended(tim_format_fixed(out, -9e23, 999))), 26 + TIM_MOST_DECIMALS);
    assert_int_equal(strlen(ended(tim_format_fixed(out, -DBL_MAX, 999))), 8 + TIM_MOST_DECIMALS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_match_printf),
        cmocka_unit_test(decimals_of_fifteen_digits_survive),
        cmocka_unit_test(every_magnitude_is_rounded_properly),
        cmocka_unit_test(fixed_matches_printf),
        cmocka_unit_test(edges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
