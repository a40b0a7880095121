/* Gives each TIMEMORY_ variable its meaning: a setting, or a slip. */
#include <string.h>

#include "base/log.h"
#include "os/clock.h"
#include "os/compiler.h"
#include "os/process.h"
#include "settings/batch.h"
#include "settings/config.h"
#include "settings/launch.h"
#include "settings/names.h"
#include "settings/variables.h"

#define COMPILER_PREFIX TIM_VARIABLE_PREFIX "COMPILER_"

static bool was_read;
static bool uses_compiler_variables;

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Whoever starts a set-uid program must not choose where it writes or what it reads. */
static bool names_files(const char *variable)
{
    return strstr(variable, "_PATH") || strstr(variable, "_PREFIX") ||
           strstr(variable, "_TIME_FORMAT");
}

static void read_variable(struct tim_batch *batch, const char *variable, const char *text)
{
    if (!starts_with(variable, TIM_VARIABLE_PREFIX) || tim_name_is_foreign(variable))
        return;
    /* Labels and tags may be in any case; a setting that is not in capitals is a slip. */
    char usual[TIM_VARIABLE_SIZE];
    tim_name_normalize(usual, tim_word_of(variable));
    struct tim_key key;
    if (names_files(variable) && tim_is_set_id())
        tim_warn("%.80s is ignored in a set-uid program", variable);
    else if (tim_key_find(tim_name_is_switch(usual) ? usual : variable, &key))
        tim_batch_add(batch, key, "", text);
    else
        tim_name_warn_if_misspelt("", variable);
}

static void read_compiler_variable(struct tim_batch *batch, const char *variable, const char *text)
{
    if (!starts_with(variable, COMPILER_PREFIX) || strcmp(variable, TIM_COMPILER_COMPONENTS) == 0)
        return;
    char plain[TIM_VARIABLE_SIZE];
    tim_name_compose(plain, TIM_VARIABLE_PREFIX, tim_word_of(variable + strlen(COMPILER_PREFIX)),
                     "");
    read_variable(batch, plain, text);
}

void tim_settings_use_compiler_variables(void)
{
    TIM_STORE(uses_compiler_variables, true);
    tim_settings_read_environment();
}

void tim_settings_read_environment(void)
{
    if (!TIM_ACQUIRE(was_read) || !tim_setting_flag(TIM_SETTING_SUPPRESS_PARSING)) {
        tim_variables_refresh();
        struct tim_batch batch = { 0 };
        const char *variable;
        const char *text;
        for (size_t cursor = 0; tim_settings_next_variable(&cursor, &variable, &text);)
            read_variable(&batch, variable, text);
        for (size_t cursor = 0; TIM_LOAD(uses_compiler_variables) &&
                                tim_settings_next_variable(&cursor, &variable, &text);)
            read_compiler_variable(&batch, variable, text);
        tim_batch_replace(&batch, TIM_FROM_ENVIRONMENT);
        tim_batch_free(&batch);
    }
    tim_settings_follow_change();
    TIM_PUBLISH(was_read, true);
}

void tim_settings_follow_change(void)
{
    tim_config_follow_list();

    /* A forked child cannot look the time zone up, and must name the folder as its parent does. */
    if (tim_setting_flag(TIM_SETTING_TIME_OUTPUT))
        tim_clock_local(tim_launch_time(), &(struct tm){ 0 });
}

bool tim_settings_were_read(void)
{
    return TIM_ACQUIRE(was_read);
}
