/* <label>.tree.json: nested rows with inclusive and exclusive values, which Hatchet reads. */
#include <stdio.h>

#include "base/json.h"
#include "report/component_json.h"
#include "report/repeat.h"

#define EXCLUSIVE_KEY "},\"exclusive\":{"

/* Makes view->figures exclusive. How the children's laps fell into the row's is not recorded, so
 * the row's laps are taken to be alike. A row without laps keeps its statistics of 0. */
static void subtract_children(const struct tim_view *view, uint32_t row)
{
    const struct timemory_component *component = view->tree.component;
    uint64_t laps = view->tree.rows.items[row].count;
    for (uint32_t value = 0; value < component->value_count; value++) {
        if (component->values[value].quantity == TIMEMORY_QUANTITY_INSTANT)
            continue;
        struct tim_figures *own = &view->figures[value];
        struct tim_figures children;
        tim_view_add_children(view, row, value, &children);
        __builtin_sub_overflow(own->exact_total, children.exact_total, &own->exact_total);
        own->numerator -= children.numerator;
        own->denominator -= children.denominator;
        own->total = own->numerator;
        if (component->values[value].rule == TIMEMORY_RULE_RATIO)
            own->total = own->denominator > 0 ? own->numerator / own->denominator : 0;
        if (laps == 0)
            continue;
        own->lap_sum -= children.lap_sum;
        own->sum_of_squares -= children.sum_of_squares;
        own->min = own->max = own->mean = own->lap_sum / (double) laps;
        own->stddev = 0;
    }
}

/* Writes the rest of the node whose values are loaded, and opens its list of children. */
static void write_values(const struct tim_view *view, struct tim_emitter *out, uint32_t index)
{
    const struct tim_row *row = &view->tree.rows.items[index];
    tim_emit_text(out, ",\"is_dummy\":false,\"inclusive\":{");
    struct tim_emit_mark inclusive = tim_emit_mark(out);
    tim_json_measurement(view, out, row, TIM_ALWAYS_SUM | (index ? 0 : TIM_FIRST_IN_FILE));
    if (row->first_child) {
        tim_emit_text(out, EXCLUSIVE_KEY);
        subtract_children(view, index);
    }
    if (row->first_child || !tim_emit_again(out, inclusive, EXCLUSIVE_KEY))
        tim_json_measurement(view, out, row, TIM_ALWAYS_SUM);
    tim_emit_text(out, "}},\"children\":[");
}

static void write_threads(const struct tim_tree *tree, struct tim_emitter *out,
                          const struct tim_row *row)
{
    const struct tim_contributor *contributor = &tree->contributors.items[row->contributors];
    tim_json_unsigned(out, contributor->thread);
    while (contributor->next) {
        contributor = &tree->contributors.items[contributor->next];
        tim_emit_char(out, ',');
        tim_json_unsigned(out, contributor->thread);
    }
}

static void write_rank(const struct tim_view *view, struct tim_emitter *out)
{
    const struct tim_tree *tree = &view->tree;
    const struct tim_row *rows = tree->rows.items;
    char pid_keys[48];
    size_t pid_keys_length = (size_t) snprintf(
        pid_keys, sizeof pid_keys, "],\"pid\":[%d],\"depth\":", (int) view->process->pid);

    tim_emit_text(out, "[{\"cereal_class_version\":0,"
                       "\"node\":{\"hash\":0,\"prefix\":\"unknown-hash=0\",\"tid\":[0");
    tim_emit_bytes(out, pid_keys, pid_keys_length);
    tim_emit_char(out, '0');
    memset(view->figures, 0, tree->component->value_count * sizeof *view->figures);
    write_values(view, out, 0);

    for (uint32_t index = tim_tree_next(tree, 0), next; index; index = next) {
        const struct tim_row *row = &rows[index];
        tim_emit_text(out, "{\"node\":{\"hash\":");
        tim_json_unsigned(out, tim_row_hash(row));
        tim_emit_text(out, ",\"prefix\":\"");
        tim_json_escaped(out, row->label->text, row->label->length);
        tim_emit_text(out, "\",\"tid\":[");
        write_threads(tree, out, row);
        tim_emit_bytes(out, pid_keys, pid_keys_length);
        tim_json_unsigned(out, row->depth + 1);
        if (row->is_partial)
            tim_emit_text(out, ",\"partial\":true");
        tim_json_load_row(view, index);
        write_values(view, out, index);

        next = tim_tree_next(tree, index);
        for (uint32_t depth = next ? rows[next].depth : 0; depth <= row->depth; depth++)
            tim_emit_text(out, "]}");
        if (next && !row->first_child)
            tim_emit_char(out, ',');
    }
    tim_emit_text(out, "]}]");
}

void tim_write_tree_member(const struct tim_view *view, struct tim_emitter *out)
{
    tim_json_component_header(view, out);
    /* Hatchet fails on any `tid` but [0] under `graph`, and on a folder that mixes the two keys. */
    bool is_serial =
        !view->has_workers && view->ranks == 1 && view->tree.profile->processes.count == 1;
    tim_emit_text(out, is_serial ? "\"graph\"" : "\"mpi\"");
    tim_emit_text(out, ":[");
    tim_view_write_parts(view, out, write_rank);
    tim_emit_text(out, "]}");
}
