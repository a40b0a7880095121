/* JSON config files, through jansson, which is loaded when the first one is read. */
#include "build_options.h"
#include "settings/config_reader.h"

#if TIM_USE_JANSSON

#include "base/number.h"
#include "settings/jansson.h"

/* jansson recurses, and the thread's stack may be small. */
#define DEEPEST 64

struct document {
    struct tim_jansson jansson;
    struct tim_config_reader *reader;
    struct tim_arena texts;
    const char *position; /* on reader->line; NULL once it is lost */
    bool is_metadata;
};

/* jansson keeps the order of keys but not their lines, so each is looked for after the last. */
static void move_to_key(struct document *document, const char *key)
{
    const char *found = document->position;
    while (found && (found = strchr(found, '"'))) {
        found++;
        if (strncmp(found, key, strlen(key)) == 0 && found[strlen(key)] == '"')
            break;
    }
    for (const char *at = document->position; found && at < found; at++)
        document->reader->line += *at == '\n';
    document->position = found;
    if (!found)
        document->reader->line = 0;
}

/* NULL unless it is a string, a number, true or false. */
static const char *scalar_text(struct document *document, const json_t *value)
{
    if (json_is_string(value))
        return document->jansson.json_string_value(value);
    if (json_is_boolean(value))
        return json_is_true(value) ? "true" : "false";
    if (!json_is_real(value))
        return NULL;
    double number = document->jansson.json_real_value(value);
    char digits[TIM_NUMBER_SIZE];
    bool whole = __builtin_fabs(number) < 1e24 &&
                 (__builtin_fabs(number) > 1e18 || number == (double) (int64_t) number);
    char *end = whole ? tim_format_fixed(digits, number, 0) : tim_format_real(digits, number);
    return tim_arena_copy(&document->texts, digits, (size_t) (end - digits));
}

/* A list of strings is joined with commas. */
static const char *text_of(struct document *document, const json_t *value)
{
    const struct tim_jansson *jansson = &document->jansson;
    if (!json_is_array(value))
        return scalar_text(document, value);
    size_t size = 1;
    for (size_t i = 0; i < jansson->json_array_size(value); i++) {
        const char *item = jansson->json_string_value(jansson->json_array_get(value, i));
        if (!item)
            return NULL;
        size += strlen(item) + 1;
    }
    char *text = tim_arena_allocate(&document->texts, size);
    char *end = text;
    for (size_t i = 0; text && i < jansson->json_array_size(value); i++)
        end = stpcpy(stpcpy(end, i ? "," : ""),
                     jansson->json_string_value(jansson->json_array_get(value, i)));
    return text;
}

static void read_entry(struct document *document, const char *name, const json_t *entry)
{
    const struct tim_jansson *jansson = &document->jansson;
    if (strcmp(name, "command_line") == 0 || strcmp(name, "environment") == 0 ||
        strcmp(name, "cereal_class_version") == 0)
        return;
    move_to_key(document, name);
    const json_t *value = json_is_object(entry) ? jansson->json_object_get(entry, "value") : entry;
    if (json_is_null(value))
        return;
    const char *text = text_of(document, value);
    if (!text)
        tim_config_error(document->reader,
                         "%.80s needs a \"value\" that is a string, a number, true or false", name);
    else if (!document->is_metadata)
        tim_config_assign(document->reader, tim_word_of(name), text);
    else if (jansson->json_object_get(entry, "origin"))
        tim_config_replay(document->reader, name, text, NULL);
    else
        tim_config_replay(document->reader, name, text,
                          text_of(document, jansson->json_object_get(entry, "initial")));
}

static void read_settings(struct document *document, const json_t *root)
{
    const struct tim_jansson *jansson = &document->jansson;
    const json_t *timemory = jansson->json_object_get(root, "timemory");
    json_t *settings = jansson->json_object_get(timemory, "settings");
    document->is_metadata = !settings;
    if (!settings)
        settings =
            jansson->json_object_get(jansson->json_object_get(timemory, "metadata"), "settings");
    if (!json_is_object(settings)) {
        tim_config_error(document->reader,
                         "it has no object timemory.settings or timemory.metadata.settings");
        return;
    }
    document->reader->line = 1;
    move_to_key(document, "settings");
    for (void *at = jansson->json_object_iter(settings); at;
         at = jansson->json_object_iter_next(settings, at))
        read_entry(document, jansson->json_object_iter_key(at),
                   jansson->json_object_iter_value(at));
}

static bool is_too_deep(const char *at)
{
    int depth = 0;
    for (; *at && depth <= DEEPEST; at++)
        depth += (*at == '[' || *at == '{') - (depth > 0 && (*at == ']' || *at == '}'));
    return depth > DEEPEST;
}

void tim_config_read_json(struct tim_config_reader *reader, const char *contents)
{
    struct document document = { .reader = reader, .position = contents };
    if (is_too_deep(contents)) {
        tim_config_error(reader, "its brackets nest more than %d deep", DEEPEST);
        return;
    }
    const char *problem = tim_jansson_load(&document.jansson);
    if (problem) {
        tim_config_error(reader, "reading it needs the package libjansson4: %s", problem);
        return;
    }
    /* As reals, the limits that timemory 3.3 writes for 64-bit settings are not too large. */
    json_error_t error;
    json_t *root = document.jansson.json_loads(contents, JSON_DECODE_INT_AS_REAL, &error);
    if (!root) {
        reader->line = error.line;
        tim_config_error(reader, "%s; the file is not JSON, and is ignored", error.text);
        return;
    }
    read_settings(&document, root);
    document.jansson.json_delete(root);
    tim_arena_free(&document.texts);
}

#else

void tim_config_read_json(struct tim_config_reader *reader, const char *contents)
{
    (void) contents;
    tim_config_error(reader, "cannot read JSON: " TIM_USE_JANSSON_REASON);
}

#endif
