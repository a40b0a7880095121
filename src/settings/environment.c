/* Gives each TIMEMORY_ variable its meaning: a setting, a component's switch, or a slip. */
#include <string.h>

#include "base/log.h"
#include "os/clock.h"
#include "os/compiler.h"
#include "settings/launch.h"
#include "settings/parse.h"
#include "settings/reserved.h"
#include "settings/variables.h"

#define SWITCH_SUFFIX "_ENABLED"

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* What follows TIMEMORY_. NULL for a launcher's variable, and for the families that belong to
 * compiler instrumentation and timemory-nvml, which repeat our names. */
static const char *name_in(const char *variable)
{
    if (!starts_with(variable, TIM_VARIABLE_PREFIX))
        return NULL;
    const char *name = variable + strlen(TIM_VARIABLE_PREFIX);
    return starts_with(name, "COMPILER_") || starts_with(name, "NVML_") ? NULL : name;
}

static bool is_label_switch(const char *name, struct tim_word *label)
{
    *label = tim_word_of(name);
    label->length -= (int) strlen(SWITCH_SUFFIX);
    return label->length > 0 && strcmp(name + label->length, SWITCH_SUFFIX) == 0;
}

static bool next_label_switch(size_t *cursor, struct tim_word *label, const char **value)
{
    for (const char *variable; tim_settings_next_variable(cursor, &variable, value);) {
        const char *name = name_in(variable);
        if (name && is_label_switch(name, label))
            return true;
    }
    return false;
}

bool tim_settings_next_label_switch(size_t *cursor, struct tim_word *label)
{
    const char *value;
    return next_label_switch(cursor, label, &value);
}

/* TIM_SETTING_COUNT if there is none. */
static enum tim_setting find_setting(const char *name)
{
    enum tim_setting setting = 0;
    while (setting < TIM_SETTING_COUNT && strcmp(tim_setting_name(setting), name) != 0)
        setting++;
    return setting;
}

static bool is_reserved(const char *name, const char *list)
{
    for (struct tim_word word; tim_word_next(&list, &word);)
        if (strncmp(name, word.text, (size_t) word.length) == 0 && !name[word.length])
            return true;
    return false;
}

/* Build scripts use names such as TIMEMORY_MPI and TIMEMORY_LIBRARY, so being the start of a
 * reserved name is not enough. */
static void offer_reserved(struct tim_suggestion *suggestion, const char *list, int most_edits)
{
    for (struct tim_word word; tim_word_next(&list, &word);)
        if (word.length - suggestion->typed.length <= most_edits)
            tim_suggestion_offer(suggestion, word);
}

static TIM_COLD void warn_if_misspelt(const char *name)
{
    struct tim_suggestion suggestion = { .typed = tim_word_of(name) };
    int most_edits = TIM_MIN(1 + suggestion.typed.length / 5, 3);
    for (enum tim_setting setting = 0; setting < TIM_SETTING_COUNT; setting++)
        tim_suggestion_offer(&suggestion, tim_word_of(tim_setting_name(setting)));
    offer_reserved(&suggestion, tim_unsupported_names, most_edits);
    offer_reserved(&suggestion, tim_ignored_names, most_edits);
    if (suggestion.distance <= most_edits)
        tim_warn(TIM_VARIABLE_PREFIX "%s is not a setting; did you mean " TIM_VARIABLE_PREFIX
                                     "%.*s?",
                 name, suggestion.nearest.length, suggestion.nearest.text);
}

static void check_other_variable(const char *variable, const char *name, const char *value)
{
    struct tim_word label;
    if (is_label_switch(name, &label) || starts_with(name, "TAG_")) {
        tim_parse_check_flag(variable, value);
    } else if (is_reserved(name, tim_unsupported_names)) {
        if (tim_parse_trim(value).length > 0 && !tim_parse_is_false(value))
            tim_warn("%s has no effect: this version of timemory lacks that feature", variable);
    } else if (!is_reserved(name, tim_ignored_names)) {
        warn_if_misspelt(name);
    }
}

void tim_settings_read_environment(void)
{
    static bool was_read;
    static bool was_set[TIM_SETTING_COUNT];

    if (TIM_ACQUIRE(was_read) && tim_setting_flag(TIM_SETTING_SUPPRESS_PARSING))
        return;
    tim_variables_refresh();

    bool is_set[TIM_SETTING_COUNT] = { false };
    const char *variable;
    const char *value;
    for (size_t cursor = 0; tim_settings_next_variable(&cursor, &variable, &value);) {
        const char *name = name_in(variable);
        if (!name)
            continue;
        enum tim_setting setting = find_setting(name);
        if (setting == TIM_SETTING_COUNT) {
            check_other_variable(variable, name, value);
            continue;
        }
        is_set[setting] = true;
        tim_setting_assign(setting, TIM_FROM_ENVIRONMENT, value);
    }
    for (enum tim_setting setting = 0; setting < TIM_SETTING_COUNT; setting++)
        if (TIM_EXCHANGE(was_set[setting], is_set[setting]) && !is_set[setting])
            tim_setting_assign(setting, TIM_FROM_ENVIRONMENT, NULL);
    TIM_PUBLISH(was_read, true);

    /* A forked child cannot look the time zone up, and must name the folder as its parent does. */
    if (tim_setting_flag(TIM_SETTING_TIME_OUTPUT))
        tim_clock_local(tim_launch_time(), &(struct tm){ 0 });
}
