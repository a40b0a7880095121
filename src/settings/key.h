/* A setting of any kind: one from table.def, or one whose name is not known in advance. */
#ifndef TIM_SETTINGS_KEY_H
#define TIM_SETTINGS_KEY_H

#include "settings/describe.h"

struct tim_key_state {
    /* The winner, for the getters. Each reads one field of the value, so none sees a torn one. */
    struct tim_setting_value value;
    enum tim_origin origin;
    /* What each origin says; a NULL text is nothing. Guarded by tim_lock. */
    struct tim_setting_value given[TIM_ORIGIN_COUNT];
    uint64_t mark; /* of the batch that stored it last */
};

struct tim_key {
    const struct tim_setting_info *info;
    struct tim_key_state *state;
};

struct tim_key tim_key_of_setting(enum tim_setting setting);

/* Replaces what this origin said. */
void tim_key_store(struct tim_key key, enum tim_origin origin, struct tim_setting_value value);
enum tim_origin tim_key_origin(struct tim_key key);
struct tim_setting_value tim_key_value(struct tim_key key);
const char *tim_key_text(struct tim_key key);

#endif
