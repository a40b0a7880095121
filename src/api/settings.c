/* Settings by name, and the program's metadata. */
#include "api/core.h"

#include <errno.h>
#include <string.h>

#include "base/log.h"
#include "components/registry.h"
#include "os/fork.h"
#include "record/recorder.h"
#include "settings/arguments.h"
#include "settings/config.h"
#include "settings/names.h"
#include "settings/parse.h"
#include "settings/user_metadata.h"

/* Not tim_recorder_start, which would fix the clock before the program has chosen one. */
static void read_once(void)
{
    if (!tim_settings_were_read())
        tim_settings_read_environment();
}

static bool find_key(const char *name, struct tim_key *key)
{
    char variable[TIM_VARIABLE_SIZE];
    struct tim_word word = tim_parse_trim(name ? name : "");
    tim_name_normalize(variable, word);
    if (tim_key_find(variable, key))
        return true;
    tim_name_warn_unknown("", word);
    return false;
}

static bool is_off_by_default(struct tim_key key)
{
    for (int number = 0; number < TIM_MAX_COMPONENTS; number++) {
        const struct timemory_component *each = tim_component_at(number);
        if (!each)
            continue;
        char variable[TIM_VARIABLE_SIZE];
        tim_name_compose(variable, TIM_VARIABLE_PREFIX, tim_word_of(tim_component_label(each)),
                         TIM_SWITCH_SUFFIX);
        if (strcmp(variable, key.info->variable) == 0)
            return each->flags & TIMEMORY_OFF_BY_DEFAULT;
    }
    return false;
}

const char *tim_api_setting_get(const char *name)
{
    struct tim_key key;
    if (!find_key(name, &key))
        return NULL;
    read_once();
    if (key.info->type != TIM_TYPE_FLAG)
        return tim_key_text(key);
    if (tim_key_origin(key) == TIM_FROM_DEFAULT && tim_name_is_switch(key.info->variable))
        return is_off_by_default(key) ? "false" : "true";
    return tim_key_value(key).integer ? "true" : "false";
}

static void take_effect(bool sets_enabled)
{
    if (tim_recorder_is_closed() || tim_fork_memory_is_borrowed())
        return;
    if (tim_settings_were_read())
        tim_settings_follow_change();
    if (!tim_recorder_is_started())
        return;
    tim_recorder_apply_settings();
    if (sets_enabled)
        tim_recorder_set_paused(!tim_setting_flag(TIM_SETTING_ENABLED));
}

static bool is_enabled_key(struct tim_key key)
{
    return key.info == tim_setting_describe(TIM_SETTING_ENABLED);
}

int tim_api_setting_set(const char *name, const char *value)
{
    struct tim_key key;
    if (!find_key(name, &key))
        return -ENOENT;
    struct tim_setting_value parsed = { 0 };
    int result = value ? tim_key_parse(key, "", value, &parsed) : 0;
    if (result < 0 && !parsed.text)
        return result;
    if (!value || !tim_api_is_initialized())
        tim_key_store(key, TIM_FROM_PROGRAM_DEFAULT, parsed);
    if (!value || tim_api_is_initialized())
        tim_key_store(key, TIM_FROM_PROGRAM, parsed);
    take_effect(is_enabled_key(key));
    return result;
}

int tim_api_settings_parse_arguments(int *argc, char **argv)
{
    if (!argc || !argv)
        return 0;
    struct tim_batch batch = { 0 };
    int result = tim_arguments_parse(argc, argv, &batch);
    tim_batch_store(&batch, TIM_FROM_PROGRAM);
    bool sets_enabled = false;
    for (size_t i = 0; i < batch.entries.count; i++)
        sets_enabled |= is_enabled_key(batch.entries.items[i].key);
    tim_batch_free(&batch);
    take_effect(sets_enabled);
    return result;
}

int tim_api_settings_read_file(const char *path)
{
    if (!path) {
        tim_warn("timemory_settings_read_file: the path is NULL");
        return -EINVAL;
    }
    int result = tim_config_add_file(path);
    take_effect(false);
    return result;
}

static int set_metadata(const char *key, enum tim_setting_type type, struct tim_setting_value value)
{
    if (!key || !key[0] || (type == TIM_TYPE_TEXT && !value.text)) {
        tim_warn("metadata needs a key and a value");
        return -EINVAL;
    }
    return tim_user_metadata_set(key, type, value);
}

int tim_api_metadata_set_text(const char *key, const char *value)
{
    return set_metadata(key, TIM_TYPE_TEXT, (struct tim_setting_value){ .text = value });
}

int tim_api_metadata_set_integer(const char *key, int64_t value)
{
    return set_metadata(key, TIM_TYPE_INTEGER, (struct tim_setting_value){ .integer = value });
}

int tim_api_metadata_set_real(const char *key, double value)
{
    return set_metadata(key, TIM_TYPE_REAL, (struct tim_setting_value){ .real = value });
}
