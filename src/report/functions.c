#include "report/functions.h"

#include <errno.h>

#include "base/json.h"
#include "base/utf8.h"

struct tim_function_hash {
    uint64_t key; /* a label's first entry is found by the label's hash, the others by `hash` */
    uint64_t hash;
    const struct tim_label *label;
    struct tim_function_hash *next;
};

/* Labels that differ only in invalid bytes are the same text in JSON, and a key may appear only
 * once. So a label that is not ASCII is looked up by what will be written. NULL without memory. */
static const struct tim_label *as_written(struct tim_functions *functions,
                                          const struct tim_label *label)
{
    unsigned char bits = 0;
    for (uint32_t i = 0; i < label->length; i++)
        bits |= (unsigned char) label->text[i];
    if (bits < 0x80)
        return label;
    if (!TIM_ARRAY_RESERVE(functions->text, label->length * strlen(TIM_UTF8_REPLACEMENT) + 1))
        return NULL;
    char *end = functions->text.items;
    for (size_t at = 0; at < label->length;) {
        uint32_t code;
        size_t length = tim_utf8_decode(label->text + at, label->length - at, &code);
        end = length ? mempcpy(end, label->text + at, length) : stpcpy(end, TIM_UTF8_REPLACEMENT);
        at += TIM_MAX(length, 1);
    }
    return tim_labels_add(&functions->repaired, functions->text.items,
                          (size_t) (end - functions->text.items));
}

static struct tim_function_hash *find(const struct tim_functions *functions, uint64_t key,
                                      const struct tim_label *label)
{
    size_t probe = 0;
    struct tim_function_hash *entry;
    while ((entry = tim_table_next(&functions->table, key, &probe)) && entry->label != label)
        continue;
    return entry;
}

static bool add(struct tim_functions *functions, struct tim_arena *arena, const struct tim_row *row)
{
    const struct tim_label *label = as_written(functions, row->label);
    if (!label)
        return false;
    uint64_t hash = tim_row_hash(row);
    struct tim_function_hash *known = find(functions, label->hash, label);
    if (known && (known->hash == hash || find(functions, hash, label)))
        return true;

    struct tim_function_hash *entry = tim_arena_allocate(arena, sizeof *entry);
    if (!entry)
        return false;
    struct tim_function_hash *before = known ? known : functions->last;
    struct tim_function_hash **link = before ? &before->next : &functions->first;
    *entry = (struct tim_function_hash){ known ? hash : label->hash, hash, label, *link };
    *link = entry;
    if (!entry->next)
        functions->last = entry;
    return tim_table_add(&functions->table, arena, &entry->key);
}

void tim_functions_collect(struct tim_functions *functions, const struct tim_view *view)
{
    for (size_t row = 1; row < view->tree.rows.count && !functions->incomplete; row++)
        functions->incomplete = !add(functions, view->arena, &view->tree.rows.items[row]);
}

void tim_write_functions(const struct tim_functions *functions, struct tim_emitter *out)
{
    if (functions->incomplete)
        out->error = -ENOMEM;
    tim_emit_text(out, "{\"timemory\":{\"functions\":{");
    const struct tim_label *label = NULL;
    for (const struct tim_function_hash *entry = functions->first; entry; entry = entry->next) {
        if (entry->label != label) {
            tim_emit_text(out, label ? "]," : "");
            label = entry->label;
            tim_json_string(out, label->text);
            tim_emit_text(out, ":[");
        } else {
            tim_emit_char(out, ',');
        }
        tim_json_unsigned(out, entry->hash);
    }
    tim_emit_text(out, label ? "]}}}\n" : "}}}\n");
}

void tim_functions_free(struct tim_functions *functions)
{
    tim_labels_free(&functions->repaired);
    TIM_ARRAY_FREE(functions->text);
}
