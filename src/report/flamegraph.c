/* <label>.flamegraph.json, in the Chrome trace format. It is a layout and not a timeline: a first
 * child starts with its parent, and siblings follow end to end. */
#include <errno.h>
#include <stdio.h>

#include "base/json.h"
#include "report/view.h"

#define NS_PER_MICROSECOND 1e3

void tim_write_flamegraph(const struct tim_view *view, struct tim_emitter *out)
{
    const struct tim_tree *tree = &view->tree;
    /* Where the next row of each depth starts. */
    double *starts = tim_arena_allocate(view->arena, (view->deepest + 2) * sizeof *starts);
    if (!starts) {
        out->error = -ENOMEM;
        return;
    }
    char pid_keys[48];
    size_t pid_keys_length = (size_t) snprintf(
        pid_keys, sizeof pid_keys, "\",\"ph\":\"X\",\"pid\":%d,\"tid\":", (int) view->process->pid);

    tim_emit_text(out, "{\"traceEvents\":[");
    for (uint32_t index = tim_tree_next(tree, 0); index;) {
        const struct tim_row *row = &tree->rows.items[index];
        struct tim_figures figures;
        tim_view_figures(view, index, 0, &figures);
        double start = starts[row->depth];
        starts[row->depth] += figures.total;
        starts[row->depth + 1] = start;

        tim_emit_text(out, "{\"dur\":");
        tim_json_real(out, figures.total / NS_PER_MICROSECOND);
        tim_emit_text(out, ",\"name\":\"");
        tim_json_escaped(out, row->label->text, row->label->length);
        tim_emit_bytes(out, pid_keys, pid_keys_length);
        tim_json_unsigned(out, tim_view_thread(view, row));
        tim_emit_text(out, ",\"ts\":");
        tim_json_real(out, start / NS_PER_MICROSECOND);
        tim_emit_char(out, '}');
        index = tim_tree_next(tree, index);
        if (index)
            tim_emit_char(out, ',');
    }
    tim_emit_text(out, "]}\n");
}
