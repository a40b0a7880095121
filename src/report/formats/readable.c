#include "report/formats/readable.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

/* A unit serves until a figure in it reaches `limit`. The last of a list has none. */
struct unit {
    const char *name;
    double size;
    double limit;
};

/* Limits sit where rounding would give a fourth digit. */
static const struct unit time_units[] = {
    { "ns", 1, 999.5 },  { "us", 1e3, 999.5 },   { "ms", 1e6, 999.5 },
    { "s", 1e9, 119.5 }, { "min", 60e9, 119.5 }, { "h", 3600e9, 0 },
};
static const struct unit memory_units[] = {
    { "B", 1, 999.5 },    { "KB", 1e3, 999.5 }, { "MB", 1e6, 999.5 },
    { "GB", 1e9, 999.5 }, { "TB", 1e12, 0 },
};
static const struct unit rate_units[] = {
    { "B/s", 1, 999.5 },    { "KB/s", 1e3, 999.5 }, { "MB/s", 1e6, 999.5 },
    { "GB/s", 1e9, 999.5 }, { "TB/s", 1e12, 0 },
};

static struct tim_readable with_decimals(double figure, int decimals, const char *unit)
{
    struct tim_readable readable = { .unit = unit };
    *tim_format_fixed(readable.number, figure, decimals) = '\0';
    return readable;
}

static int decimals_for_three_digits(double figure)
{
    return fabs(figure) < 9.995 ? 2 : fabs(figure) < 99.95 ? 1 : 0;
}

static struct tim_readable in_best_unit(const struct unit *units, double amount)
{
    const struct unit *unit = units;
    while (unit->limit > 0 && fabs(amount) / unit->size >= unit->limit)
        unit++;
    double figure = amount / unit->size;
    /* Nothing is measured in parts of a nanosecond or a byte. */
    return with_decimals(figure, unit == units ? 0 : decimals_for_three_digits(figure), unit->name);
}

static struct tim_readable with_commas(const char *sign, uint64_t whole)
{
    char digits[TIM_NUMBER_SIZE];
    long count = tim_format_unsigned(digits, whole) - digits;
    struct tim_readable readable = { .unit = "" };
    char *out = stpcpy(readable.number, sign);
    for (long i = 0; i < count; i++) {
        if (i > 0 && (count - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return readable;
}

static struct tim_readable plain(double figure)
{
    double size = fabs(figure);
    if (size < 1e9 && (size >= 999.5 || size == (double) (uint64_t) size))
        return with_commas(figure < 0 ? "-" : "", (uint64_t) (size + 0.5));
    if (size >= 0.1 && size < 1e9)
        return with_decimals(figure, decimals_for_three_digits(figure), "");
    struct tim_readable readable = { .unit = "" };
    snprintf(readable.number, sizeof readable.number, "%.3g", figure);
    return readable;
}

static struct tim_readable local_time(double nanoseconds)
{
    struct tim_readable readable = { "-", "" };
    time_t seconds = fabs(nanoseconds) < 1e19 ? (time_t) (nanoseconds / 1e9) : 0;
    struct tm parts;
    if (localtime_r(&seconds, &parts))
        strftime(readable.number, sizeof readable.number, "%F %T", &parts);
    return readable;
}

struct tim_readable tim_readable_count(uint64_t count)
{
    return with_commas("", count);
}

struct tim_readable tim_readable_duration(double nanoseconds)
{
    return in_best_unit(time_units, nanoseconds);
}

struct tim_readable tim_readable_percent(double percent)
{
    if (percent > 0 && percent < 0.05)
        return (struct tim_readable){ "<0.1%", "" };
    struct tim_readable readable = { .unit = "" };
    *tim_format_fixed(readable.number, percent, fabs(percent) < 99.95) = '%';
    return readable;
}

struct tim_readable tim_readable_amount(const struct timemory_value *value, double raw)
{
    switch (value->quantity) {
    case TIMEMORY_QUANTITY_TIME:
        return tim_readable_duration(raw);
    case TIMEMORY_QUANTITY_MEMORY:
        return in_best_unit(memory_units, raw);
    case TIMEMORY_QUANTITY_FRACTION:
        return tim_readable_percent(100 * raw);
    case TIMEMORY_QUANTITY_MEMORY_RATE:
        return in_best_unit(rate_units, raw * 1e9);
    case TIMEMORY_QUANTITY_INSTANT:
        return local_time(raw);
    default:
        return plain(raw / value->unit_size);
    }
}
