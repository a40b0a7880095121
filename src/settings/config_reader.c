#include "settings/config_reader.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "settings/names.h"

#define PLACE_SIZE 440

static const char *place_of(const struct tim_config_reader *reader, char place[PLACE_SIZE])
{
    if (reader->line > 0)
        snprintf(place, PLACE_SIZE, "%.400s:%d: ", reader->path, reader->line);
    else
        snprintf(place, PLACE_SIZE, "%.400s: ", reader->path);
    return place;
}

void tim_config_error(struct tim_config_reader *reader, const char *format, ...)
{
    char place[PLACE_SIZE];
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    tim_warn("%s%s", place_of(reader, place), cause);
    reader->result = -EINVAL;
}

static const struct tim_label *remember(struct tim_config_reader *reader, struct tim_word name,
                                        const char *text)
{
    struct tim_label *label = tim_labels_add(&reader->values, name.text, (size_t) name.length);
    const char *copy = tim_arena_copy(&reader->values.arena, text, strlen(text));
    if (!label || !copy)
        return NULL;
    label->note = (uintptr_t) copy;
    return label;
}

static const char *recall(const struct tim_config_reader *reader, const char *name)
{
    const struct tim_label *label = tim_labels_find(&reader->values, name, strlen(name));
    return label ? (const char *) (uintptr_t) label->note : NULL;
}

static bool is_setting(struct tim_key key, enum tim_setting setting)
{
    return key.info == tim_setting_describe(setting);
}

static bool chooses_files(struct tim_key key)
{
    return is_setting(key, TIM_SETTING_CONFIG_FILE) || is_setting(key, TIM_SETTING_SUPPRESS_CONFIG);
}

/* No shell has seen the text, and the result would be a folder named "~". */
static const char *with_home(struct tim_config_reader *reader, const char *text)
{
    const char *home = getenv("HOME");
    if (strncmp(text, "~/", 2) != 0 || !home || !*home)
        return text;
    char *path = tim_arena_allocate(&reader->values.arena, strlen(home) + strlen(text));
    if (path)
        stpcpy(stpcpy(path, home), text + 1);
    return path ? path : text;
}

static void assign_key(struct tim_config_reader *reader, struct tim_key key, const char *text)
{
    char place[PLACE_SIZE];
    size_t count = reader->batch.entries.count;
    if (tim_batch_add(&reader->batch, key, place_of(reader, place), text) < 0)
        reader->result = -EINVAL;
    if (reader->batch.entries.count == count)
        return;
    const char *usual = reader->batch.entries.items[count].value.text;
    usual = usual ? usual : key.info->initial.text;
    if (!chooses_files(key)) {
        remember(reader, tim_word_of(key.info->variable), usual);
        return;
    }
    reader->batch.entries.count = count;
    /* A file that lists every setting has these with their defaults. */
    if (usual[0] && strcmp(usual, key.info->initial.text) != 0)
        tim_config_error(reader, "%s has no effect inside a config file", key.info->variable);
}

void tim_config_assign(struct tim_config_reader *reader, struct tim_word name, const char *text)
{
    if (name.length > 1 && name.text[0] == '$') {
        remember(reader, name, text);
        return;
    }
    char variable[TIM_VARIABLE_SIZE];
    bool has_prefix = tim_name_normalize(variable, name);
    bool is_foreign = has_prefix && tim_name_is_foreign(variable);
    struct tim_key key;
    if (!is_foreign && tim_key_find(variable, &key)) {
        assign_key(reader, key, chooses_files(key) ? text : with_home(reader, text));
        return;
    }
    char place[PLACE_SIZE];
    place_of(reader, place);
    if (!has_prefix || strncmp(name.text, TIM_VARIABLE_PREFIX, strlen(TIM_VARIABLE_PREFIX)) != 0) {
        tim_name_warn_unknown(place, name);
        reader->result = -EINVAL;
    } else if (!is_foreign && tim_name_warn_if_misspelt(place, variable)) {
        reader->result = -EINVAL;
    } else {
        const struct tim_label *label = remember(reader, name, text);
        const struct tim_label **export = label ? TIM_ARRAY_APPEND(reader->exports) : NULL;
        if (export)
            *export = label;
    }
}

static const char *value_of_setting(const struct tim_config_reader *reader, const char *name)
{
    char variable[TIM_VARIABLE_SIZE];
    tim_name_normalize(variable, tim_word_of(name));
    const char *from_file = recall(reader, variable);
    struct tim_key key;
    if (!tim_key_find(variable, &key))
        return from_file;
    return from_file && tim_key_origin(key) <= TIM_FROM_ADDED_FILE ? from_file : tim_key_text(key);
}

const char *tim_config_expand(struct tim_config_reader *reader, const char *reference)
{
    bool in_environment = strncmp(reference, "$env:", strlen("$env:")) == 0;
    const char *text =
        in_environment ? getenv(reference + strlen("$env:")) : recall(reader, reference);
    if (!text && !in_environment)
        text = value_of_setting(reader, reference + 1);
    if (!text)
        tim_config_error(reader, "%.80s is %s, so the line is ignored", reference,
                         in_environment ? "not set" : "neither a variable nor a setting");
    return text;
}

static bool is_default_folder(const char *path)
{
    size_t length = strlen(path);
    return strncmp(path, "timemory-", strlen("timemory-")) == 0 && !strchr(path, '/') &&
           strcmp(path + length - strlen("-output"), "-output") == 0;
}

void tim_config_replay(struct tim_config_reader *reader, const char *name, const char *text,
                       const char *initial)
{
    char variable[TIM_VARIABLE_SIZE];
    tim_name_normalize(variable, tim_word_of(name));
    struct tim_key key;
    if (!tim_key_find(variable, &key) || tim_key_is_reserved(key) || chooses_files(key))
        return;
    /* A run that ended with ENABLED off was paused: it wrote this file. */
    if (is_setting(key, TIM_SETTING_RUN_ID) || is_setting(key, TIM_SETTING_TARGET_PID) ||
        is_setting(key, TIM_SETTING_ENABLED))
        return;
    /* timemory 3.3 gives the folder that it named after the program. */
    if (initial && (strcmp(text, initial) == 0 ||
                    (is_setting(key, TIM_SETTING_OUTPUT_PATH) && is_default_folder(text))))
        return;
    assign_key(reader, key, text);
}
