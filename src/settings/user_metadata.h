/* What the program adds to `info` in metadata.json. Any thread. */
#ifndef TIM_SETTINGS_USER_METADATA_H
#define TIM_SETTINGS_USER_METADATA_H

#include "settings/describe.h"

/* Copies both, in place of an earlier value. Returns 0 or -ENOMEM. */
int tim_user_metadata_set(const char *key, enum tim_setting_type type,
                          struct tim_setting_value value);
bool tim_user_metadata_has(const char *key);

struct tim_user_metadatum {
    const char *key;
    enum tim_setting_type type;
    struct tim_setting_value value;
};

/* Visits them in the order of their first use. Start with *cursor = 0. */
bool tim_user_metadata_next(size_t *cursor, struct tim_user_metadatum *datum);

#endif
