#include "settings/units.h"

#include <stdio.h>

#include "base/merge_rule.h"

const struct tim_choice tim_time_units[] = {
    { "nsec", "ns nanosecond nanoseconds", 1 },
    { "usec", "us microsecond microseconds", 1e3 },
    { "msec", "ms millisecond milliseconds", 1e6 },
    { "csec", "cs centisecond centiseconds", 1e7 },
    { "dsec", "ds decisecond deciseconds", 1e8 },
    { "sec", "s second seconds", 1e9 },
    { "min", "minute minutes", 60e9 },
    { "hr", "hour hours", 3600e9 },
    { 0 },
};

const struct tim_choice tim_memory_units[] = {
    { "byte", "b bytes", 1 },
    { "kb", "kilobyte kilobytes", 1e3 },
    { "mb", "megabyte megabytes", 1e6 },
    { "gb", "gigabyte gigabytes", 1e9 },
    { "tb", "terabyte terabytes", 1e12 },
    { "pb", "petabyte petabytes", 1e15 },
    { "kib", "kibibyte kibibytes", 0x1p10 },
    { "mib", "mebibyte mebibytes", 0x1p20 },
    { "gib", "gibibyte gibibytes", 0x1p30 },
    { "tib", "tebibyte tebibytes", 0x1p40 },
    { "pib", "pebibyte pebibytes", 0x1p50 },
    { 0 },
};

static const struct tim_choice default_time = { .name = "sec", .size = 1e9 };
static const struct tim_choice default_memory = { .name = "MB", .size = 1e6 };

static void show_in(struct tim_display *display, const char *unit, double size, int decimals)
{
    *display = (struct tim_display){ .unit_size = size, .decimals = decimals };
    snprintf(display->unit, sizeof display->unit, "%s", unit);
}

static void choose_unit(const struct timemory_value *value, const struct tim_choice *time,
                        const struct tim_choice *memory, struct tim_display *display)
{
    switch (value->quantity) {
    case TIMEMORY_QUANTITY_TIME:
        show_in(display, time->name, time->size, 3);
        break;
    case TIMEMORY_QUANTITY_MEMORY:
        show_in(display, memory->name, memory->size, 3);
        break;
    case TIMEMORY_QUANTITY_FRACTION:
        show_in(display, "%", 0.01, 1);
        break;
    case TIMEMORY_QUANTITY_MEMORY_RATE:
        show_in(display, "", memory->size / time->size, 3);
        snprintf(display->unit, sizeof display->unit, "%s/%s", memory->name, time->name);
        break;
    case TIMEMORY_QUANTITY_INSTANT:
        show_in(display, default_time.name, default_time.size, 3);
        break;
    default: {
        double size = value->unit_size > 0 ? value->unit_size : 1;
        bool is_count = size == 1 && tim_has_whole_total(value);
        show_in(display, value->unit ? value->unit : "", size, is_count ? 0 : 3);
    }
    }
}

void tim_default_display_of(const struct timemory_value *value, struct tim_display *display)
{
    choose_unit(value, &default_time, &default_memory, display);
}

static const struct tim_choice *unit_of(enum tim_setting setting, const struct tim_choice *unset)
{
    int64_t index = tim_setting_integer(setting);
    return index < 0 ? unset : &tim_setting_describe(setting)->choices[index];
}

static void apply_format(struct tim_display *display, enum tim_setting precision,
                         enum tim_setting width, enum tim_setting scientific)
{
    int decimals = (int) tim_setting_integer(precision);
    int least_width = (int) tim_setting_integer(width);
    if (decimals >= 0)
        display->decimals = decimals;
    if (least_width >= 0)
        display->width = least_width;
    if (tim_setting_origin(scientific) != TIM_FROM_DEFAULT)
        display->scientific = tim_setting_flag(scientific);
}

void tim_display_of(const struct timemory_value *value, struct tim_display *display)
{
    choose_unit(value, unit_of(TIM_SETTING_TIMING_UNITS, &default_time),
                unit_of(TIM_SETTING_MEMORY_UNITS, &default_memory), display);
    apply_format(display, TIM_SETTING_PRECISION, TIM_SETTING_WIDTH, TIM_SETTING_SCIENTIFIC);
    if (value->quantity == TIMEMORY_QUANTITY_TIME)
        apply_format(display, TIM_SETTING_TIMING_PRECISION, TIM_SETTING_TIMING_WIDTH,
                     TIM_SETTING_TIMING_SCIENTIFIC);
    if (value->quantity == TIMEMORY_QUANTITY_MEMORY ||
        value->quantity == TIMEMORY_QUANTITY_MEMORY_RATE)
        apply_format(display, TIM_SETTING_MEMORY_PRECISION, TIM_SETTING_MEMORY_WIDTH,
                     TIM_SETTING_MEMORY_SCIENTIFIC);
}
