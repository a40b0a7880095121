/* The switches of components and tags: <LABEL>_ENABLED and TAG_<FAMILY>_<NAME>. */
#include <errno.h>
#include <string.h>

#include "base/log.h"
#include "settings/names.h"

#define TAG_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_:"

static bool is_on(const char *before, struct tim_word word, const char *after, bool initially)
{
    char variable[TIM_VARIABLE_SIZE];
    tim_name_compose(variable, before, word, after);
    struct tim_key key;
    if (!tim_key_find_added(variable, &key) || tim_key_origin(key) == TIM_FROM_DEFAULT)
        return initially;
    return tim_key_value(key).integer != 0;
}

bool tim_settings_label_enabled(const char *label, bool initially)
{
    return is_on(TIM_VARIABLE_PREFIX, tim_word_of(label), TIM_SWITCH_SUFFIX, initially);
}

bool tim_settings_tag_enabled(struct tim_word tag)
{
    return is_on(TIM_TAG_PREFIX, tag, "", true);
}

int tim_settings_switch_tag(const char *tag, bool enabled)
{
    if (!tag || !tag[strspn(tag, ":")] || tag[strspn(tag, TAG_CHARACTERS)]) {
        tim_warn("'%.100s' is not a tag, such as category::memory", tag ? tag : "(null)");
        return -EINVAL;
    }
    char variable[TIM_VARIABLE_SIZE];
    tim_name_compose(variable, TIM_TAG_PREFIX, tim_word_of(tag), "");
    struct tim_key key;
    if (!tim_key_find(variable, &key))
        return -ENOMEM;
    tim_key_store(key, TIM_FROM_PROGRAM,
                  (struct tim_setting_value){ enabled ? "on" : "off", { enabled } });
    return 0;
}

bool tim_settings_next_label_switch(size_t *cursor, struct tim_word *label)
{
    for (struct tim_key key; tim_key_next_added(cursor, &key);) {
        if (key.info->type != TIM_TYPE_FLAG || tim_key_origin(key) == TIM_FROM_DEFAULT ||
            strncmp(key.info->variable, TIM_TAG_PREFIX, strlen(TIM_TAG_PREFIX)) == 0)
            continue;
        *label = tim_word_of(key.info->variable + strlen(TIM_VARIABLE_PREFIX));
        label->length -= (int) strlen(TIM_SWITCH_SUFFIX);
        return true;
    }
    return false;
}
