#include "report/formats/path.h"

#include <errno.h>

#include "base/json.h"
#include "report/plain_text.h"

uint32_t tim_path_next(struct tim_path *path, const struct tim_tree *tree, uint32_t row,
                       struct tim_emitter *out)
{
    row = out->error ? 0 : tim_tree_next(tree, row);
    path->labels.count = tree->rows.items[row].depth;
    const struct tim_label **last = row ? TIM_ARRAY_APPEND(path->labels) : NULL;
    if (last) {
        *last = tree->rows.items[row].label;
        return row;
    }
    out->error = row ? -ENOMEM : out->error;
    TIM_ARRAY_FREE(path->labels);
    return 0;
}

void tim_json_path(struct tim_emitter *out, const struct tim_path *path)
{
    tim_emit_text(out, "\"path\": [\"");
    for (size_t depth = 0; depth < path->labels.count; depth++) {
        const struct tim_label *label = path->labels.items[depth];
        if (depth > 0)
            tim_emit_text(out, "\", \"");
        tim_json_escaped(out, label->text, label->length);
    }
    tim_emit_text(out, "\"]");
}

/* The format has no escapes. A semicolon would split the frame, and a last word that is a number
 * would be taken for a count. */
static void write_frame(struct tim_emitter *out, const struct tim_label *label)
{
    const char *space = strrchr(label->text, ' ');
    if (space && space[1 + strspn(space + 1, "0123456789.")])
        space = NULL;
    const char *start = label->text;
    for (const char *at = start; *at; at++) {
        if (*at == ';' || at == space) {
            tim_emit_plain(out, start, (size_t) (at - start));
            tim_emit_char(out, *at == ';' ? ':' : '_');
            start = at + 1;
        }
    }
    tim_emit_plain(out, start, strlen(start));
    tim_emit_bytes(out, "?", label->length == 0);
}

void tim_folded_path(struct tim_emitter *out, const struct tim_path *path)
{
    for (size_t depth = 0; depth < path->labels.count; depth++) {
        tim_emit_bytes(out, ";", depth > 0);
        write_frame(out, path->labels.items[depth]);
    }
}
