/* Figures for people: three significant digits, in the unit that suits each one. */
#ifndef TIM_REPORT_FORMATS_READABLE_H
#define TIM_REPORT_FORMATS_READABLE_H

#include "base/number.h"
#include <timemory/component.h>

/* Apart, so that a table can line up both. Both are ASCII. */
struct tim_readable {
    char number[TIM_NUMBER_SIZE + 1];
    const char *unit;
};

/* Exact, as in 1,234,567. */
struct tim_readable tim_readable_count(uint64_t count);
struct tim_readable tim_readable_duration(double nanoseconds);
struct tim_readable tim_readable_percent(double percent);
/* A raw amount of the value's quantity. A plain one's own unit is left for a heading to give. */
struct tim_readable tim_readable_amount(const struct timemory_value *value, double raw);

static inline const char *tim_plural(size_t count, const char *ending)
{
    return count == 1 ? "" : ending;
}

#endif
