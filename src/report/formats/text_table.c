#include "report/formats/text_table.h"

#include <math.h>
#include <stdio.h>

#include "report/formats/function_name.h"
#include "report/formats/text_table_parts.h"

#define LEAST_LABEL_WIDTH 3
#define SHEET_LABEL_WIDTH 24
#define SHEET_CELL_WIDTH 7

static void pad(const struct table *table, int width)
{
    tim_emit_repeat(table->terminal->out, ' ', (size_t) TIM_MAX(width, 0));
}

static void draw_rule(const struct table *table, int width)
{
    for (; width > 0; width--)
        tim_emit_text(table->terminal->out, table->terminal->symbols->rule);
}

static void write_titles(const struct table *table)
{
    struct tim_emitter *out = table->terminal->out;
    if (table->kind == THREADED || tim_table_group(table, 0)) {
        int blank = table->label_width;
        for (size_t first = 0, last; first < table->slot_count; first = last + 1) {
            const char *group = tim_table_group(table, first);
            blank += table->slots[first].gap + tim_table_group_width(table, first, &last);
            if (group) {
                pad(table, blank - (int) strlen(group));
                tim_emit_text(out, group);
                blank = 0;
            }
        }
        tim_emit_char(out, '\n');
    }

    tim_emit_text(out, LABEL_TITLE);
    pad(table, table->label_width - (int) strlen(LABEL_TITLE));
    for (const struct slot *slot = table->slots; slot < table->slots + table->slot_count; slot++) {
        pad(table, slot->gap + slot->width - (int) strlen(slot->column->title));
        tim_emit_text(out, slot->column->title);
    }
    tim_emit_char(out, '\n');

    tim_terminal_begin_style(table->terminal, TIM_STYLE_FAINT);
    draw_rule(table, table->label_width);
    for (size_t first = 0, last; first < table->slot_count; first = last + 1) {
        pad(table, table->slots[first].gap);
        draw_rule(table, tim_table_group_width(table, first, &last));
    }
    tim_terminal_end_style(table->terminal, TIM_STYLE_FAINT);
    tim_emit_char(out, '\n');
}

/* Both return the width written. */
static int write_indentation(struct table *table, const struct tim_row *row)
{
    struct tim_emitter *out = table->terminal->out;
    const struct tim_symbols *symbols = table->terminal->symbols;
    int depth = (int) row->depth;
    if (depth == 0)
        return 0;
    int trunks = TIM_MIN(depth - 1, table->levels);
    for (int level = 0; level < trunks; level++)
        tim_emit_text(out, table->continues[level] ? symbols->trunk : "  ");
    if (depth <= table->levels) {
        table->continues[depth - 1] = row->next_sibling != 0;
        tim_emit_text(out, row->next_sibling ? symbols->branch : symbols->last_branch);
        return depth * LEVEL_WIDTH;
    }

    table->marks->deep = true;
    char number[16];
    int width = snprintf(number, sizeof number, DEPTH_FORMAT, depth);
    tim_emit_text(out, number);
    return trunks * LEVEL_WIDTH + width;
}

static int write_label(struct table *table, const struct tim_row *row)
{
    char long_mark[MARK_SIZE];
    const char *mark = long_mark;
    tim_terminal_begin_style(table->terminal, row->depth ? TIM_STYLE_FAINT : TIM_STYLE_NONE);
    int width = write_indentation(table, row);
    tim_terminal_end_style(table->terminal, row->depth ? TIM_STYLE_FAINT : TIM_STYLE_NONE);
    int least = TIM_MIN((int) row->label->length, LEAST_LABEL_WIDTH);
    if (width + least + tim_table_mark(row, long_mark) > table->label_width) {
        mark = !row->is_partial ? (row->open ? "*" : "") : row->open ? "*~" : "~";
        table->marks->starred |= row->open > 0;
        table->marks->tilde |= row->is_partial;
    } else {
        table->marks->off |= row->is_switched_off;
        table->marks->part |= row->is_partial && !row->is_switched_off;
        table->marks->open |= row->open > 0;
    }
    width += (int) strlen(mark);
    int room = table->label_width - width;
    width += table->kind == SAMPLED
                 ? tim_terminal_write_function(table->terminal, row->label, room)
                 : tim_terminal_write(table->terminal, row->label->text, row->label->length, room);
    tim_emit_text(table->terminal->out, mark);
    return width;
}

static void write_row(struct table *table, uint32_t index)
{
    struct tim_emitter *out = table->terminal->out;
    struct tim_figures figures = tim_table_figures(table, index);

    /* Blanks are owed until something follows them, so that no line ends in one. */
    int blank = table->label_width - write_label(table, &table->tree->rows.items[index]);
    for (const struct slot *slot = table->slots; slot < table->slots + table->slot_count; slot++) {
        struct cell cell = tim_table_cell(table, index, &figures, slot->column->figure);
        if (!*cell.text.number) {
            blank += slot->gap + slot->width;
            continue;
        }
        int after = tim_table_unit_room(table, slot);
        pad(table,
            TIM_MAX(blank + slot->gap + slot->width - after - tim_table_number_width(table, &cell),
                    1));
        if (cell.at_least)
            tim_emit_text(out, table->terminal->symbols->at_least);
        table->marks->at_least |= cell.at_least;
        tim_terminal_begin_style(table->terminal, cell.style);
        tim_emit_text(out, cell.text.number);
        tim_terminal_end_style(table->terminal, cell.style);
        blank = after;
        if (*cell.text.unit) {
            pad(table, table->spacing.before_unit);
            tim_emit_text(out, cell.text.unit);
            blank -= table->spacing.before_unit + (int) strlen(cell.text.unit);
        }
    }
    tim_emit_char(out, '\n');
}

static void write_table(struct table *table)
{
    if (!table->sheet)
        tim_table_choose_columns(table);
    if (table->terminal->markup) {
        tim_table_write_markup(table);
        return;
    }
    tim_table_lay_out(table);
    write_titles(table);
    for (uint32_t row = 0; !table->terminal->out->error && (row = tim_tree_next(table->tree, row));)
        write_row(table, row);
}

void tim_text_table(const struct tim_terminal *terminal, const struct tim_tree *tree,
                    uint32_t value, struct tim_table_marks *marks)
{
    write_table(&(struct table){ terminal, tree, value, .marks = marks });
}

void tim_text_table_of_ranks(const struct tim_terminal *terminal, const struct tim_tree *tree,
                             uint32_t value, struct tim_table_marks *marks)
{
    write_table(&(struct table){ terminal, tree, value, .marks = marks, .kind = OVER_RANKS });
}

void tim_text_sheet(const struct tim_terminal *terminal, const struct tim_sheet *sheet,
                    struct tim_table_marks *marks)
{
    for (size_t next = 0; next < sheet->columns;) {
        struct column columns[MOST_SLOTS];
        struct table table = { terminal, sheet->tree, 0, sheet, marks, .kind = SHEET };
        int room = terminal->markup ? INT_MAX : terminal->width - SHEET_LABEL_WIDTH;
        for (size_t i = 0; i < MOST_SLOTS && next + i < sheet->columns; i++) {
            struct tim_sheet_heading heading = sheet->heading(sheet->context, next + i);
            columns[i] = (struct column){ next + i, SHEET, heading.title, heading.group, 0 };
            table.slots[i].column = &columns[i];
            room -= 2 + TIM_MAX((int) strlen(heading.title), SHEET_CELL_WIDTH);
            if ((i + 1) % sheet->inseparable == 0 && (room >= 0 || !table.slot_count))
                table.slot_count = i + 1;
        }
        tim_emit_bytes(terminal->out, "\n", next > 0);
        next += table.slot_count;
        write_table(&table);
    }
}

struct tim_sheet_cell tim_sheet_amount(const struct timemory_value *value, double raw)
{
    return (struct tim_sheet_cell){ .text = isnan(raw) ? (struct tim_readable){ "-", "" }
                                                       : tim_readable_amount(value, raw) };
}
