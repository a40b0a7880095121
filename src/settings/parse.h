/* From what a user typed to a value, with a warning where they differ. */
#ifndef TIM_SETTINGS_PARSE_H
#define TIM_SETTINGS_PARSE_H

#include "settings/describe.h"

/* value->text is NULL if the text gives no value. Returns 0, or -EINVAL after a warning; there may
 * be a value all the same. Call it without tim_lock, since writing a warning can block. */
int tim_parse_setting(const struct tim_setting_info *info, const char *text,
                      struct tim_setting_value *value);

/* Without surrounding white space. */
struct tim_word tim_parse_trim(const char *text);

bool tim_parse_is_false(const char *text);
/* Whether it is one of the words for true or false. */
bool tim_parse_is_flag(const char *text);

/* False for a text that is TIM_NO_PERCENT. "off" is 0. */
bool tim_parse_percent(const char *text, double *percent);
#define TIM_NO_PERCENT "neither a percentage above 0 and up to 100 nor 'off'"

#endif
