#include "settings/user_metadata.h"

#include <errno.h>

#include "base/label.h"
#include "base/utf8.h"
#include "os/lock.h"
#include "settings/variables.h"

/* Guarded by tim_lock. */
static struct tim_labels keys; /* a note is the datum's index plus 1 */
static TIM_ARRAY(struct tim_user_metadatum) data;

/* As it will be written, so that two keys that differ in invalid bytes do not repeat one. */
static struct tim_label *add_key(const char *key)
{
    static TIM_ARRAY(char) valid;

    size_t size = strlen(key);
    if (!TIM_ARRAY_RESERVE(valid, size * strlen(TIM_UTF8_REPLACEMENT) + 1))
        return NULL;
    char *end = valid.items;
    for (size_t at = 0; at < size;) {
        size_t length = tim_utf8_decode(key + at, size - at, &(uint32_t){ 0 });
        end = length ? mempcpy(end, key + at, length) : stpcpy(end, TIM_UTF8_REPLACEMENT);
        at += TIM_MAX(length, 1);
    }
    return tim_labels_add(&keys, valid.items, (size_t) (end - valid.items));
}

int tim_user_metadata_set(const char *key, enum tim_setting_type type,
                          struct tim_setting_value value)
{
    if (value.text && !(value.text = tim_settings_keep(tim_word_of(value.text))))
        return -ENOMEM;
    tim_lock();
    struct tim_label *label = add_key(key);
    bool has_room = label && TIM_ARRAY_RESERVE(data, data.count + 1);
    if (has_room) {
        size_t index = label->note ? label->note - 1 : data.count;
        data.items[index] = (struct tim_user_metadatum){ label->text, type, value };
        TIM_PUBLISH(data.count, TIM_MAX(data.count, index + 1));
        label->note = index + 1;
    }
    tim_unlock();
    return has_room ? 0 : -ENOMEM;
}

bool tim_user_metadata_has(const char *key)
{
    return tim_labels_find(&keys, key, strlen(key)) != NULL;
}

bool tim_user_metadata_next(size_t *cursor, struct tim_user_metadatum *datum)
{
    tim_lock();
    bool found = *cursor < data.count;
    if (found)
        *datum = data.items[(*cursor)++];
    tim_unlock();
    return found;
}
