/* Numbers as text, the same in every locale, and fast enough for files of a million rows. Each
 * function writes at `out`, which has room for TIM_NUMBER_SIZE bytes, and returns the end. Nothing
 * is terminated. Real numbers are exact to 15 significant digits. */
#ifndef TIM_BASE_NUMBER_H
#define TIM_BASE_NUMBER_H

#include <stdint.h>

#define TIM_NUMBER_SIZE 64
#define TIM_MOST_DECIMALS 30

char *tim_format_unsigned(char *out, uint64_t value);
char *tim_format_signed(char *out, int64_t value);
/* Like "%.15g", but always with a point or an exponent. Also "nan", "inf" and "-inf". */
char *tim_format_real(char *out, double value);
/* Like "%.*f", but never "-0.0", and with an exponent from 1e24 up. */
char *tim_format_fixed(char *out, double value, int decimals);
/* Like "%.*e". */
char *tim_format_scientific(char *out, double value, int decimals);

#endif
