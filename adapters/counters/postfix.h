/* The formulas of PAPI's derived events. */
#ifndef TIM_COUNTERS_POSTFIX_H
#define TIM_COUNTERS_POSTFIX_H

#include <stdbool.h>
#include <stddef.h>

/* Of a text such as "N0|N1|4|*|+|", where N1 is terms[1]. False if it is no such text. */
bool tim_postfix_evaluate(const char *text, const double *terms, size_t count, double *result);

#endif
