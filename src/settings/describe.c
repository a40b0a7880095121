#include "settings/describe.h"

#include "settings/units.h"

#define DEFAULT_off 0
#define DEFAULT_on 1
#define DEFAULT_as_built(option) TIM_##option
#define FLAG(state) \
    .type = TIM_TYPE_FLAG, .initial = { DEFAULT_##state ? "on" : "off", { DEFAULT_##state } }
#define INTEGER(value, low, high) \
    .type = TIM_TYPE_INTEGER, .initial = { #value, { value } }, .lowest = (low), .highest = (high)
#define CAPPED(value, low, high) INTEGER(value, low, high), .capped = true
#define POSITIVE(value, high) \
    .type = TIM_TYPE_REAL, .initial = { #value, { .real = (value) } }, .highest = (high)
#define PERCENT(value) \
    .type = TIM_TYPE_TEXT, .initial = { #value, { .real = (value) } }, .is_percent = true
#define TEXT(value) .type = TIM_TYPE_TEXT, .initial.text = (value)
#define CHOICE(first, list) .type = TIM_TYPE_CHOICE, .initial.text = (first), .choices = (list)
#define UNIT(list) .type = TIM_TYPE_CHOICE, .initial = { "", { -1 } }, .choices = (list)

static const struct tim_choice clocks[] = {
    [TIM_CLOCK_AUTO] = { .name = "auto" },
    [TIM_CLOCK_COUNTER] = { .name = "counter" },
    [TIM_CLOCK_MONOTONIC] = { .name = "monotonic" },
    { 0 },
};

static const struct tim_setting_info table[] = {
#define TIM_SETTING(name, type, text) \
    { .variable = TIM_VARIABLE_PREFIX #name, .description = (text), type },
#include "build_options.h"
#include "settings/table.def"
#undef TIM_SETTING
};

const struct tim_setting_info *tim_setting_describe(enum tim_setting setting)
{
    return &table[setting];
}

const char *tim_setting_name(enum tim_setting setting)
{
    return table[setting].variable + sizeof TIM_VARIABLE_PREFIX - 1;
}
