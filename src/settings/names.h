/* From a name, as users spell it, to its setting. */
#ifndef TIM_SETTINGS_NAMES_H
#define TIM_SETTINGS_NAMES_H

#include "settings/key.h"

#define TIM_VARIABLE_SIZE 160
#define TIM_TAG_PREFIX TIM_VARIABLE_PREFIX "TAG_"
#define TIM_SWITCH_SUFFIX "_ENABLED"

/* As an environment variable: `before`, then `word` in capitals with one underscore for each run of
 * other characters, then `after`. */
void tim_name_compose(char variable[TIM_VARIABLE_SIZE], const char *before, struct tim_word word,
                      const char *after);
/* The same for any spelling of a whole name. Returns whether it had our prefix. */
bool tim_name_normalize(char variable[TIM_VARIABLE_SIZE], struct tim_word name);
bool tim_name_is_switch(const char *variable);
/* The families of compiler instrumentation and timemory-nvml, which repeat our names. */
bool tim_name_is_foreign(const char *variable);

/* Finds a setting of table.def, a switch or a reserved name. */
bool tim_key_find(const char *variable, struct tim_key *key);
/* Only among the switches and reserved names that were found before. Takes no lock. */
bool tim_key_find_added(const char *variable, struct tim_key *key);
/* Visits those. Start with *cursor = 0. */
bool tim_key_next_added(size_t *cursor, struct tim_key *key);
bool tim_key_is_reserved(struct tim_key key);

/* As tim_parse_setting, with warnings that start with `place`. */
int tim_key_parse(struct tim_key key, const char *place, const char *text,
                  struct tim_setting_value *value);

/* Warns, and returns true, if an unknown variable is a near miss of a setting. */
bool tim_name_warn_if_misspelt(const char *place, const char *variable);
/* Warns in any case. */
void tim_name_warn_unknown(const char *place, struct tim_word name);

#endif
