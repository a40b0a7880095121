#include "report/cdash.h"

#include <math.h>

#include "base/json.h"
#include "base/merge_rule.h"
#include "report/plain_text.h"

/* Of a deeper path, the innermost are named. */
#define MOST_LABELS 16

static void write_text(struct tim_emitter *out, const char *text)
{
    tim_emit_xml_text(out, text, strlen(text));
}

static void write_path(const struct tim_row *rows, uint32_t row, int room, struct tim_emitter *out)
{
    if (rows[row].parent && room > 1) {
        write_path(rows, rows[row].parent, room - 1, out);
        tim_emit_char(out, '/');
    }
    write_text(out, rows[row].label->text);
}

void tim_write_measurements(const struct tim_view *view, struct tim_emitter *out, uint64_t most,
                            bool by_component)
{
    const struct timemory_component *component = view->tree.component;
    for (uint32_t row = 0; (row = tim_tree_next(&view->tree, row)); by_component = false) {
        for (uint32_t value = 0; value < component->value_count; value++) {
            const struct tim_display *display = &view->displays[value];
            const char *name = tim_value_name(&component->values[value]);
            struct tim_figures figures;
            tim_view_figures(view, row, value, &figures);
            if (!view->tree.rows.items[row].count || !isfinite(figures.total))
                continue;
            tim_emit_text(out, "<DartMeasurement name=\"");
            if (!by_component) {
                write_path(view->tree.rows.items, row, MOST_LABELS, out);
                tim_emit_char(out, ' ');
            }
            write_text(out, component->label);
            if (tim_lists_values(component) && strcmp(name, component->label) != 0) {
                tim_emit_char(out, ' ');
                write_text(out, name);
            }
            if (*display->unit) {
                tim_emit_text(out, " (");
                write_text(out, display->unit);
                tim_emit_char(out, ')');
            }
            tim_emit_text(out, "\" type=\"numeric/double\">");
            tim_json_real(out, figures.total / display->unit_size);
            tim_emit_text(out, "</DartMeasurement>\n");
        }
        if (--most == 0)
            break;
    }
}

static void write_quoted_part(struct tim_emitter *out, const char *text)
{
    for (; *text; text++) {
        tim_emit_bytes(out, "\\", strchr("\\\"$;", *text) != NULL);
        tim_emit_char(out, *text);
    }
}

/* They lie beside the script, wherever the folder is moved. */
void tim_write_ctest_notes(const struct tim_written_file *files, struct tim_emitter *out)
{
    size_t folder = (size_t) (strrchr(out->path, '/') - out->path);
    for (; files; files = files->next) {
        if (strcmp(files->kind, "text") != 0)
            continue;
        tim_emit_text(out, "list(APPEND CTEST_NOTES_FILES \"${CMAKE_CURRENT_LIST_DIR}");
        write_quoted_part(out, files->path + folder);
        tim_emit_text(out, "\")\n");
    }
    tim_emit_text(out, "list(REMOVE_DUPLICATES CTEST_NOTES_FILES)\n");
}
