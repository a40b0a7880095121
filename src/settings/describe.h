/* What each setting is, for code that lists them all. The getters of settings.h give the current
 * value: use the one that matches `type`. */
#ifndef TIM_SETTINGS_DESCRIBE_H
#define TIM_SETTINGS_DESCRIBE_H

#include "settings/settings.h"

#define TIM_VARIABLE_PREFIX "TIMEMORY_"

enum tim_setting_type {
    TIM_TYPE_FLAG,
    TIM_TYPE_INTEGER,
    TIM_TYPE_REAL,
    TIM_TYPE_TEXT,
    TIM_TYPE_CHOICE, /* shown to users as its text */
};

struct tim_setting_value {
    const char *text; /* of any type, in its usual spelling */
    union {
        int64_t integer; /* also 0 or 1 for a flag, and the index of a choice */
        double real;
    };
};

struct tim_choice {
    const char *name;    /* NULL ends a list */
    const char *aliases; /* separated by spaces; may be NULL */
    double size;         /* of a unit, in nanoseconds or bytes */
};

struct tim_setting_info {
    const char *variable; /* as in "TIMEMORY_MAX_DEPTH" */
    const char *description;
    struct tim_setting_value initial;
    const struct tim_choice *choices;
    int64_t lowest; /* an integer may equal it; a real number must be above it */
    int64_t highest;
    enum tim_setting_type type;
    bool capped;     /* more than `highest` means `highest` */
    bool is_percent; /* a text that also has a real value, which is 0 for "off" */
};

const struct tim_setting_info *tim_setting_describe(enum tim_setting setting);
/* As in "MAX_DEPTH". */
const char *tim_setting_name(enum tim_setting setting);

/* Visits the TIMEMORY_ and launcher variables that were set when the environment was last read.
 * Start with *cursor = 0. The texts stay valid for ever. */
bool tim_settings_next_variable(size_t *cursor, const char **name, const char **value);

#endif
