/* <label>.json: the rows of the table, in its order. */
#include "base/json.h"
#include "report/component_json.h"

_Static_assert(TIM_DECORATION_SIZE <= TIM_EMIT_ROOM, "a decoration is written in place");

static void write_rank(const struct tim_view *view, struct tim_emitter *out)
{
    const struct tim_tree *tree = &view->tree;
    const struct tim_row *rows = tree->rows.items;
    tim_emit_text(out, "{\"rank\":");
    tim_json_unsigned(out, view->first_rank);
    tim_emit_text(out, ",\"graph_size\":");
    tim_json_unsigned(out, tree->rows.count - 1 - tree->hidden_rows);
    tim_emit_text(out, ",\"graph\":[");

    uint64_t rolling_hash = 0; /* of the previous row */
    uint32_t previous = 0;
    for (uint32_t index = tim_tree_next(tree, 0); index; index = tim_tree_next(tree, index)) {
        const struct tim_row *row = &rows[index];
        for (uint32_t left = previous; left != row->parent; left = rows[left].parent)
            rolling_hash -= tim_row_hash(&rows[left]);
        rolling_hash += tim_row_hash(row);

        if (previous)
            tim_emit_char(out, ',');
        tim_emit_text(out, "{\"hash\":");
        tim_json_unsigned(out, tim_row_hash(row));
        tim_emit_text(out, ",\"prefix\":\"");
        out->at = tim_view_decorate(view, row, tim_emit_room(out, TIM_DECORATION_SIZE));
        tim_json_escaped(out, row->label->text, row->label->length);
        tim_emit_text(out, "\",\"depth\":");
        tim_json_unsigned(out, row->depth);
        tim_emit_text(out, row->is_partial ? ",\"partial\":true," : ",");
        tim_json_load_row(view, index);
        tim_json_measurement(view, out, row, previous ? 0 : TIM_FIRST_IN_FILE);
        tim_emit_text(out, ",\"rolling_hash\":");
        tim_json_unsigned(out, rolling_hash);
        tim_emit_char(out, '}');
        previous = index;
    }
    tim_emit_text(out, "]}");
}

void tim_write_flat_member(const struct tim_view *view, struct tim_emitter *out)
{
    tim_json_component_header(view, out);
    tim_emit_text(out, "\"ranks\":[");
    tim_view_write_parts(view, out, write_rank);
    tim_emit_text(out, "]}");
}
