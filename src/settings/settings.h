/* The value of every setting. table.def lists them. Getters take no lock and may be called from any
 * thread; a text stays valid for ever. */
#ifndef TIM_SETTINGS_SETTINGS_H
#define TIM_SETTINGS_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/spelling.h"

enum tim_setting {
#define TIM_SETTING(name, ...) TIM_SETTING_##name,
#include "settings/table.def"
#undef TIM_SETTING
    TIM_SETTING_COUNT
};

/* Where a value came from. A later origin overrides an earlier one. */
enum tim_origin {
    TIM_FROM_DEFAULT,
    TIM_FROM_LISTED_FILE,     /* one of CONFIG_FILE */
    TIM_FROM_ADDED_FILE,      /* one that the program or its command line named */
    TIM_FROM_PROGRAM_DEFAULT, /* the timemory_settings struct, or an argument that is a default */
    TIM_FROM_ENVIRONMENT,
    TIM_FROM_PROGRAM,
    TIM_ORIGIN_COUNT
};

/* Reads every TIMEMORY_ variable and the config files, and warns about bad values and near misses
 * of a name. After the first time it skips the variables if SUPPRESS_PARSING is on. Nothing in this
 * folder sees a variable before this call. */
void tim_settings_read_environment(void);
/* From now on TIMEMORY_COMPILER_<NAME> overrides TIMEMORY_<NAME>. Reads the environment. */
void tim_settings_use_compiler_variables(void);
/* This one is for functions alone, and overrides nothing. */
#define TIM_COMPILER_COMPONENTS "TIMEMORY_COMPILER_COMPONENTS"
bool tim_settings_were_read(void);
/* To call when the program has changed a setting after that: it may name other config files. */
void tim_settings_follow_change(void);

/* Replaces what this origin said; NULL or an unusable text withdraws it. Returns 0, or -EINVAL
 * after a warning that names the nearest valid spelling. */
int tim_setting_assign(enum tim_setting setting, enum tim_origin origin, const char *text);

bool tim_setting_flag(enum tim_setting setting);
/* For a choice, its index in the table's list; -1 for a unit that is not set. */
int64_t tim_setting_integer(enum tim_setting setting);
double tim_setting_real(enum tim_setting setting);
/* Any setting as text; never NULL. */
const char *tim_setting_text(enum tim_setting setting);
enum tim_origin tim_setting_origin(enum tim_setting setting);

/* TIMEMORY_<LABEL>_ENABLED, or `initially` if nothing sets it. */
bool tim_settings_label_enabled(const char *label, bool initially);
/* TIMEMORY_TAG_<FAMILY>_<NAME>, for a tag such as category::memory. */
bool tim_settings_tag_enabled(struct tim_word tag);
/* Overrides that. Returns 0, or -EINVAL after a warning, or -ENOMEM. */
int tim_settings_switch_tag(const char *tag, bool enabled);
/* Visits the <LABEL> of each such switch that is set, in capitals. Start with *cursor = 0. */
bool tim_settings_next_label_switch(size_t *cursor, struct tim_word *label);

/* The choices of CLOCK. */
enum tim_clock_choice {
    TIM_CLOCK_AUTO,
    TIM_CLOCK_COUNTER,
    TIM_CLOCK_MONOTONIC,
};

#endif
