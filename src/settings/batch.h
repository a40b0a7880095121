/* Values that are gathered first, since that may warn or load a library, and then stored at once.
 * So threads that read the same source at the same time undo nothing for each other. */
#ifndef TIM_SETTINGS_BATCH_H
#define TIM_SETTINGS_BATCH_H

#include "base/arena.h"
#include "settings/key.h"

struct tim_batch_entry {
    struct tim_key key;
    struct tim_setting_value value;
};

/* All zero is empty. */
struct tim_batch {
    TIM_ARRAY(struct tim_batch_entry) entries;
};

/* As tim_key_parse. An unusable text adds nothing. */
int tim_batch_add(struct tim_batch *batch, struct tim_key key, const char *place, const char *text);
void tim_batch_store(const struct tim_batch *batch, enum tim_origin origin);
/* The same, and takes back whatever else this origin said. */
void tim_batch_replace(const struct tim_batch *batch, enum tim_origin origin);
void tim_batch_free(struct tim_batch *batch);

#endif
