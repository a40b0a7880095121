#include "build_options.h"
#include "report/document.h"

#if TIM_USE_JANSSON

#include <math.h>
#include <string.h>

#include "settings/jansson.h"

static struct tim_jansson jansson;

/* cereal writes NaN and Infinity, which are not JSON. Returns how deep the text nests. */
static int prepare(char *at)
{
    int depth = 0, deepest = 0;
    for (bool is_in_string = false; *at; at++) {
        size_t length = strncmp(at, "NaN", 3) == 0 ? 3 : 0;
        if (is_in_string) {
            is_in_string = *at != '"';
            at += *at == '\\' && at[1];
        } else if (length ||
                   (strchr("-I", *at) && strncmp(at + (*at == '-'), "Infinity", 8) == 0)) {
            length = length ? length : 8 + (*at == '-');
            memcpy(memset(at, ' ', length), (char[]){ '{', '}' }, 2);
            at += length - 1;
        } else {
            is_in_string = *at == '"';
            depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
            deepest = TIM_MAX(deepest, depth);
        }
    }
    return deepest;
}

static bool parse(struct tim_document *document, char *text, int deepest, char *problem)
{
    if (prepare(text) > deepest)
        return tim_document_refuse(problem, "it nests more than %d deep", deepest);
    const char *failure = tim_jansson_load(&jansson);
    if (failure)
        return tim_document_refuse(problem, "reading it needs the package libjansson4: %s",
                                   failure);
    json_error_t error;
    document->root = document->parsed = jansson.json_loads(text, JSON_DECODE_INT_AS_REAL, &error);
    if (document->root)
        return true;
    return tim_document_refuse(problem, "the JSON is %s at line %d, column %d: %.80s",
                               text[TIM_MAX(error.position, 0)] ? "damaged" : "truncated",
                               error.line, error.column, error.text);
}

static void free_parsed(void *parsed)
{
    jansson.json_delete(parsed);
}

static const void *next(struct tim_cursor *cursor)
{
    json_t *parent = (json_t *) cursor->parent;
    if (json_is_array(parent))
        return jansson.json_array_get(parent, cursor->place++);
    void *at = cursor->place ? jansson.json_object_iter_next(parent, (void *) cursor->place)
                             : jansson.json_object_iter(parent);
    cursor->place = (uintptr_t) at;
    cursor->key = jansson.json_object_iter_key(at);
    return jansson.json_object_iter_value(at);
}

static const char *text_of(const void *node)
{
    return jansson.json_string_value(node);
}

static double number_of(const void *node)
{
    const json_t *value = node;
    return json_is_real(value)      ? jansson.json_real_value(value)
           : json_is_boolean(value) ? json_is_true(value)
                                    : NAN;
}

const struct tim_syntax tim_json_syntax = { parse, free_parsed, next, text_of, number_of };

#else

const struct tim_syntax tim_json_syntax = { 0 };

#endif
