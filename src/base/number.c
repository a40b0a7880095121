#include "base/number.h"

#include <math.h>
#include <string.h>

#include "os/compiler.h"

#define SIGNIFICANT 15
#define LARGEST_EXACT_POWER 22
/* DBL_MAX would be rounded up, and read back as infinite. */
#define LARGEST_ROUNDED 1.79769313486231e308

static const double powers_of_ten[LARGEST_EXACT_POWER + 1] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
};

/* Eight digits of a value below 1e8, as the bytes of a word in writing order. The value is split
 * in halves three times, with every lane of the word divided by one multiplication. */
TIM_INLINE uint64_t eight_digits(uint64_t value)
{
    uint64_t fours = value / 10000 | value % 10000 << 32;
    uint64_t hundreds = (fours * 5243 >> 19) & UINT64_C(0x0000007f0000007f);
    uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
    uint64_t tens = (twos * 103 >> 10) & UINT64_C(0x000f000f000f000f);
    uint64_t digits = (tens | (twos - tens * 10) << 8) + UINT64_C(0x3030303030303030);
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(digits) : digits;
}

/* Sixteen digits of a value below 1e16, with leading zeros. */
TIM_INLINE void sixteen_digits(char *out, uint64_t value)
{
    uint64_t words[] = { eight_digits(value / 100000000), eight_digits(value % 100000000) };
    memcpy(out, words, sizeof words);
}

char *tim_format_unsigned(char *out, uint64_t value)
{
    if (value < 10) {
        *out = (char) ('0' + value);
        return out + 1;
    }
    char digits[48] = { 0 };
    uint64_t top = eight_digits(value / UINT64_C(10000000000000000));
    memcpy(digits, &top, sizeof top);
    sixteen_digits(digits + 8, value % UINT64_C(10000000000000000));
    int count = ((64 - __builtin_clzll(value)) * 1233 >> 12); /* log10, or one less */
    count += value >= (uint64_t) powers_of_ten[count];
    memcpy(out, digits + 24 - count, 24);
    return out + count;
}

char *tim_format_signed(char *out, int64_t value)
{
    *out = '-';
    return tim_format_unsigned(out + (value < 0), value < 0 ? -(uint64_t) value : (uint64_t) value);
}

static double scale(double value, int power)
{
    for (; power > LARGEST_EXACT_POWER; power -= LARGEST_EXACT_POWER)
        value *= powers_of_ten[LARGEST_EXACT_POWER];
    for (; power < -LARGEST_EXACT_POWER; power += LARGEST_EXACT_POWER)
        value /= powers_of_ten[LARGEST_EXACT_POWER];
    return power < 0 ? value / powers_of_ten[-power] : value * powers_of_ten[power];
}

/* A positive finite value, rounded: digits[0] stands for ten to the `exponent`. */
struct decimal {
    char padded[64]; /* the digits start at index 1, and zeros follow them */
    int exponent;
};

TIM_INLINE void round_to_digits(struct decimal *decimal, double value, int count)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    int binary = bits >> 52 ? (int) (bits >> 52) - 1023 : -1011 - __builtin_clzll(bits);
    int exponent = (binary * 78913) >> 18; /* floor(log10), or one less */
    double scaled = scale(value, count - 1 - exponent);
    if (scaled + 0.5 >= powers_of_ten[count])
        scaled = scale(value, count - 1 - ++exponent);
    memset(decimal->padded, '0', sizeof decimal->padded);
    sixteen_digits(decimal->padded, (uint64_t) (int64_t) (scaled + 0.5) *
                                        (uint64_t) (int64_t) powers_of_ten[SIGNIFICANT - count]);
    decimal->exponent = exponent;
}

static char *format_exponent(char *out, int exponent)
{
    *out++ = 'e';
    *out++ = exponent < 0 ? '-' : '+';
    exponent = exponent < 0 ? -exponent : exponent;
    if (exponent < 10)
        *out++ = '0';
    return tim_format_unsigned(out, (uint64_t) exponent);
}

static char *format_not_finite(char *out, double value)
{
    const char *text = isnan(value) ? "nan" : value < 0 ? "-inf" : "inf";
    return mempcpy(out, text, strlen(text));
}

char *tim_format_real(char *out, double value)
{
    if (value == 0)
        return mempcpy(out, "0.0", 3);
    if (!isfinite(value))
        return format_not_finite(out, value);
    *out = '-';
    out += value < 0;
    struct decimal decimal;
    round_to_digits(&decimal, TIM_MIN(__builtin_fabs(value), LARGEST_ROUNDED), SIGNIFICANT);
    const char *digits = decimal.padded + 1;
    int count = SIGNIFICANT;
    while (count > 1 && digits[count - 1] == '0')
        count--;

    /* The copies have fixed sizes, which is what makes this fast; the excess is overwritten. */
    int whole = decimal.exponent + 1;
    if (whole > SIGNIFICANT || whole < -3) {
        out[0] = digits[0];
        out[1] = '.';
        memcpy(out + 2, digits + 1, 16);
        return format_exponent(out + count + (count > 1), decimal.exponent);
    }
    if (whole <= 0) {
        memset(out, '0', 8);
        out[1] = '.';
        memcpy(out + 2 - whole, digits, 16);
        return out + 2 - whole + count;
    }
    memcpy(out, digits, 16);
    out[whole] = '.';
    memcpy(out + whole + 1, digits + whole, 16);
    return out + 1 + TIM_MAX(count, whole + 1);
}

static int clamp_decimals(int decimals)
{
    return TIM_MIN(TIM_MAX(decimals, 0), TIM_MOST_DECIMALS);
}

char *tim_format_fixed(char *out, double value, int decimals)
{
    double size = __builtin_fabs(value);
    if (!(size < 1e24))
        return tim_format_scientific(out, value, decimals);
    decimals = clamp_decimals(decimals);

    /* The digits of the value times ten to the `decimals`, rounded. */
    char digits[TIM_NUMBER_SIZE];
    int count;
    double scaled = scale(size, decimals);
    if (scaled < 9e15) {
        count = (int) (tim_format_unsigned(digits, (uint64_t) (scaled + 0.5)) - digits);
    } else {
        struct decimal decimal;
        round_to_digits(&decimal, size, SIGNIFICANT);
        count = decimal.exponent + 1 + decimals;
        memcpy(digits, decimal.padded + 1, (size_t) count);
    }

    if (value < 0 && scaled >= 0.5)
        *out++ = '-';
    int whole = TIM_MAX(count - decimals, 0);
    out = whole ? mempcpy(out, digits, (size_t) whole) : mempcpy(out, "0", 1);
    if (decimals > 0)
        *out++ = '.';
    for (int zeros = decimals - count; zeros > 0; zeros--)
        *out++ = '0';
    return mempcpy(out, digits + whole, (size_t) (count - whole));
}

char *tim_format_scientific(char *out, double value, int decimals)
{
    if (!isfinite(value))
        return format_not_finite(out, value);
    decimals = clamp_decimals(decimals);
    struct decimal decimal = { .exponent = 0 };
    if (value == 0)
        memset(decimal.padded, '0', sizeof decimal.padded);
    else
        round_to_digits(&decimal, __builtin_fabs(value), TIM_MIN(decimals + 1, SIGNIFICANT));
    if (value < 0)
        *out++ = '-';
    *out++ = decimal.padded[1];
    if (decimals > 0)
        *out++ = '.';
    out = mempcpy(out, decimal.padded + 2, (size_t) decimals);
    return format_exponent(out, decimal.exponent);
}
