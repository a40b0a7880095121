#include "report/functions.h"

#include <errno.h>

#include "base/json.h"
#include "base/utf8.h"

struct further_hash {
    uint64_t hash;
    struct further_hash *next;
};

/* Most labels occur at one depth, and so need no more than this. */
struct tim_function {
    const struct tim_label *label; /* NULL if no row has it */
    uint64_t hash;
    struct further_hash *further;
};

/* Labels that differ only in invalid bytes are the same text in JSON, where a key may appear only
 * once, so they share the number of the first of them. 0 without memory. */
static uint64_t number_of(struct tim_functions *functions, const struct tim_label *label)
{
    unsigned char bits = 0;
    for (uint32_t i = 0; i < label->length; i++)
        bits |= (unsigned char) label->text[i];
    if (bits < 0x80)
        return label->note;
    if (!TIM_ARRAY_RESERVE(functions->text, label->length * strlen(TIM_UTF8_REPLACEMENT) + 1))
        return 0;
    char *end = functions->text.items;
    for (size_t at = 0; at < label->length;) {
        uint32_t code;
        size_t length = tim_utf8_decode(label->text + at, label->length - at, &code);
        end = length ? mempcpy(end, label->text + at, length) : stpcpy(end, TIM_UTF8_REPLACEMENT);
        at += TIM_MAX(length, 1);
    }
    struct tim_label *repaired = tim_labels_add(&functions->repaired, functions->text.items,
                                                (size_t) (end - functions->text.items));
    if (repaired && !repaired->note)
        repaired->note = label->note;
    return repaired ? repaired->note : 0;
}

static bool add(struct tim_functions *functions, struct tim_arena *arena, const struct tim_row *row)
{
    uint64_t hash = tim_row_hash(row);
    if (functions->by_label[row->label->note].hash == hash ||
        tim_map_get(&functions->further_hashes, hash))
        return true;
    uint64_t number = number_of(functions, row->label);
    if (!number)
        return false;
    struct tim_function *function = &functions->by_label[number];
    if (!function->label) {
        *function = (struct tim_function){ .label = row->label, .hash = hash };
        return true;
    }
    struct further_hash *further = tim_arena_allocate(arena, sizeof *further);
    if (!further)
        return false;
    *further = (struct further_hash){ hash, function->further };
    function->further = further;
    return tim_map_add(&functions->further_hashes, hash, 1);
}

void tim_functions_collect(struct tim_functions *functions, const struct tim_view *view)
{
    if (!functions->by_label) {
        size_t limit = view->tree.profile->labels.table.count + 1;
        functions->by_label = tim_arena_allocate(view->arena, limit * sizeof *functions->by_label);
        functions->label_limit = functions->by_label ? limit : 0;
        functions->incomplete |= !functions->by_label;
    }
    for (size_t row = 1; row < view->tree.rows.count && !functions->incomplete; row++)
        functions->incomplete = !add(functions, view->arena, &view->tree.rows.items[row]);
}

void tim_write_functions(const struct tim_functions *functions, struct tim_emitter *out)
{
    if (functions->incomplete)
        out->error = -ENOMEM;
    tim_emit_text(out, "{\"timemory\":{\"functions\":{");
    const char *comma = "";
    for (size_t number = 1; number < functions->label_limit; number++) {
        const struct tim_function *function = &functions->by_label[number];
        if (!function->label)
            continue;
        tim_emit_text(out, comma);
        comma = ",";
        tim_json_string(out, function->label->text);
        tim_emit_text(out, ":[");
        tim_json_unsigned(out, function->hash);
        for (const struct further_hash *more = function->further; more; more = more->next) {
            tim_emit_char(out, ',');
            tim_json_unsigned(out, more->hash);
        }
        tim_emit_char(out, ']');
    }
    tim_emit_text(out, "}}}\n");
}

void tim_functions_free(struct tim_functions *functions)
{
    tim_map_free(&functions->further_hashes);
    tim_labels_free(&functions->repaired);
    TIM_ARRAY_FREE(functions->text);
}
