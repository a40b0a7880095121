#include "settings/describe.h"

#include <string.h>

#include "build_options.h"
#include "os/compiler.h"
#include "os/lock.h"
#include "settings/units.h"

static const struct tim_choice clocks[] = {
    [TIM_CLOCK_AUTO] = { .name = "auto" },
    [TIM_CLOCK_COUNTER] = { .name = "counter" },
    [TIM_CLOCK_MONOTONIC] = { .name = "monotonic" },
    { 0 },
};

/* Whole descriptions would add 9 KB to the library's file, so they are unpacked at their first use.
 * Each has its name, its description and its default here. */
static const char texts[] =
#define FLAG(state) ""
#define INTEGER(value, low, high) #value
#define CAPPED(value, low, high) #value
#define POSITIVE(value, high) #value
#define PERCENT(value) #value
#define TEXT(value) value
#define CHOICE(first, list) first
#define UNIT(list) ""
#define TIM_SETTING(name, type, text) #name "\0" text "\0" type "\0"
#include "settings/table.def"
#undef TIM_SETTING
#undef FLAG
#undef INTEGER
#undef CAPPED
#undef POSITIVE
#undef PERCENT
#undef TEXT
#undef CHOICE
#undef UNIT
    ;

#define DEFAULT_off 0
#define DEFAULT_on 1
#define DEFAULT_as_built(option) TIM_##option
#define FLAG(state) .type = TIM_TYPE_FLAG, .initial = DEFAULT_##state
#define INTEGER(value, low, high) \
    .type = TIM_TYPE_INTEGER, .initial = (value), .lowest = (low), .highest = (high)
#define CAPPED(value, low, high) INTEGER(value, low, high), .capped = true
#define POSITIVE(value, high) .type = TIM_TYPE_REAL, .initial = (value), .highest = (high)
#define PERCENT(value) .type = TIM_TYPE_TEXT, .initial = (value), .is_percent = true
#define TEXT(value) .type = TIM_TYPE_TEXT
#define CHOICE(first, list) .type = TIM_TYPE_CHOICE, .choices = (list)
#define UNIT(list) .type = TIM_TYPE_CHOICE, .initial = -1, .choices = (list)

static const struct numbers {
    union {
        int64_t highest;
        const struct tim_choice *choices;
    };
    int32_t initial; /* whole, even for a real number */
    int16_t lowest;
    uint8_t type;
    bool capped : 1;
    bool is_percent : 1;
} numbers[] = {
#define TIM_SETTING(name, type, text) { type },
#include "settings/table.def"
#undef TIM_SETTING
};

static struct tim_setting_info table[TIM_SETTING_COUNT];
static bool is_unpacked;

static void unpack(struct tim_setting_info *info, const struct numbers *packed, const char **text)
{
    info->description = tim_text_take(text);
    info->initial.text = tim_text_take(text);
    if (packed->type == TIM_TYPE_FLAG)
        info->initial.text = packed->initial ? "on" : "off";
    if (packed->type == TIM_TYPE_REAL || packed->is_percent)
        info->initial.real = packed->initial;
    else
        info->initial.integer = packed->initial;
    if (packed->type == TIM_TYPE_CHOICE)
        info->choices = packed->choices;
    else
        info->highest = packed->highest;
    info->lowest = packed->lowest;
    info->type = packed->type;
    info->capped = packed->capped;
    info->is_percent = packed->is_percent;
}

static TIM_COLD void unpack_all(void)
{
#define TIM_SETTING(name, type, text) TIM_VARIABLE_PREFIX #name "\0"
    static char variables[sizeof(
#include "settings/table.def"
        )];
#undef TIM_SETTING

    tim_lock();
    const char *text = texts;
    char *variable = variables;
    for (size_t i = 0; !is_unpacked && i < TIM_SETTING_COUNT; i++) {
        table[i].variable = variable;
        variable = stpcpy(stpcpy(variable, TIM_VARIABLE_PREFIX), tim_text_take(&text)) + 1;
        unpack(&table[i], &numbers[i], &text);
    }
    TIM_PUBLISH(is_unpacked, true);
    tim_unlock();
}

const struct tim_setting_info *tim_setting_describe(enum tim_setting setting)
{
    if (TIM_UNLIKELY(!TIM_ACQUIRE(is_unpacked)))
        unpack_all();
    return &table[setting];
}

const char *tim_setting_name(enum tim_setting setting)
{
    return tim_setting_describe(setting)->variable + sizeof TIM_VARIABLE_PREFIX - 1;
}
