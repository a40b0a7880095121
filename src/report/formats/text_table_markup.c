/* The same table in Markdown or HTML, which need no layout. */
#include "report/formats/text_table_parts.h"

static const struct syntax {
    const char *opening, *heading_break, *heading_end, *row, *cell_break, *row_end, *closing;
} markdown = { "| ", " | ", " |\n", "| ", " | ", " |\n", "" },
  html = { "<table>\n<tr><th>", "<th>", "\n", "<tr><td>", "<td>", "\n", "</table>\n" };

static void write_headings(const struct table *table, const struct syntax *syntax)
{
    const struct tim_terminal *terminal = table->terminal;
    tim_emit_text(terminal->out, syntax->opening);
    tim_emit_text(terminal->out, LABEL_TITLE);
    for (size_t i = 0; i < table->slot_count; i++) {
        tim_emit_text(terminal->out, syntax->heading_break);
        if (tim_table_group(table, i)) {
            tim_terminal_escape(terminal, tim_table_group(table, i));
            tim_emit_text(terminal->out, ": ");
        }
        tim_terminal_escape(terminal, table->slots[i].column->title);
    }
    tim_emit_text(terminal->out, syntax->heading_end);
    for (size_t i = 0; syntax == &markdown && i <= table->slot_count + 1; i++)
        tim_emit_text(terminal->out, i == 0 ? "|:--" : i > table->slot_count ? "|\n" : "|--:");
}

static void write_row(const struct table *table, const struct syntax *syntax, uint32_t index)
{
    struct tim_emitter *out = table->terminal->out;
    const struct tim_row *row = &table->tree->rows.items[index];
    char mark[MARK_SIZE];
    tim_emit_text(out, syntax->row);
    for (uint32_t level = 0; level < TIM_MIN(row->depth, MOST_LEVELS); level++)
        tim_emit_text(out, "&emsp;");
    tim_terminal_escape(table->terminal, row->label->text);
    tim_emit_bytes(out, mark, (size_t) tim_table_mark(row, mark));
    table->marks->open |= row->open > 0;
    table->marks->off |= row->is_switched_off;
    table->marks->part |= row->is_partial && !row->is_switched_off;
    struct tim_figures figures = tim_table_figures(table, index);
    for (size_t i = 0; i < table->slot_count; i++) {
        struct cell cell = tim_table_cell(table, index, &figures, table->slots[i].column->figure);
        bool is_strong = cell.style == TIM_STYLE_BAD && *cell.text.number;
        tim_emit_text(out, syntax->cell_break);
        tim_emit_text(out, !is_strong ? "" : syntax == &html ? "<b>" : "**");
        tim_emit_text(out, cell.at_least ? "≥" : "");
        tim_terminal_escape(table->terminal, cell.text.number);
        tim_emit_text(out, *cell.text.unit ? " " : "");
        tim_emit_text(out, cell.text.unit);
        tim_emit_text(out, !is_strong ? "" : syntax == &html ? "</b>" : "**");
    }
    tim_emit_text(out, syntax->row_end);
}

void tim_table_write_markup(const struct table *table)
{
    const struct syntax *syntax = table->terminal->markup == TIM_MARKDOWN ? &markdown : &html;
    write_headings(table, syntax);
    for (uint32_t row = 0; !table->terminal->out->error && (row = tim_tree_next(table->tree, row));)
        write_row(table, syntax, row);
    tim_emit_text(table->terminal->out, syntax->closing);
}
