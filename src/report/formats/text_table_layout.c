/* Fitting a table to the terminal's width. */
#include <stdio.h>

#include "report/formats/text_table_parts.h"

#define LEAST_LABEL_ROOM 18 /* columns are dropped to keep this much */
#define GOOD_LABEL_ROOM 32  /* spacing is given up to get this much */

/* From roomy to tight. */
static const struct spacing spacings[] = { { 2, 1 }, { 2, 0 }, { 1, 0 } };

int tim_table_number_width(const struct table *table, const struct cell *cell)
{
    const char *mark = table->terminal->symbols->at_least;
    return (cell->at_least ? tim_terminal_measure(table->terminal, mark, strlen(mark)) : 0) +
           (int) strlen(cell->text.number);
}

int tim_table_mark(const struct tim_row *row, char mark[static MARK_SIZE])
{
    const char *partial = row->is_switched_off ? " (off)" : row->is_partial ? " (part)" : "";
    if (row->open > 1)
        return snprintf(mark, MARK_SIZE, " (%u open)%s", row->open, partial);
    return (int) (stpcpy(stpcpy(mark, row->open ? " (open)" : ""), partial) - mark);
}

static void measure(struct table *table)
{
    table->label_width = (int) strlen(LABEL_TITLE);
    for (uint32_t index = 0; (index = tim_tree_next(table->tree, index));) {
        const struct tim_row *row = &table->tree->rows.items[index];
        char mark[MARK_SIZE];
        int width = tim_table_mark(row, mark) +
                    tim_terminal_measure(table->terminal, row->label->text, row->label->length);
        table->longest_label = TIM_MAX(table->longest_label, width);
        table->deepest = TIM_MAX(table->deepest, (int) row->depth);
        table->label_width = TIM_MAX(table->label_width, LEVEL_WIDTH * (int) row->depth + width);

        struct tim_figures figures = tim_table_figures(table, index);
        for (struct slot *slot = table->slots; slot < table->slots + table->slot_count; slot++) {
            struct cell cell = tim_table_cell(table, index, &figures, slot->column->figure);
            int number = tim_table_number_width(table, &cell), unit = (int) strlen(cell.text.unit);
            slot->number_width = TIM_MAX(slot->number_width, number);
            slot->unit_width = TIM_MAX(slot->unit_width, unit);
        }
    }
}

int tim_table_unit_room(const struct table *table, const struct slot *slot)
{
    return slot->unit_width + (slot->unit_width > 0 ? table->spacing.before_unit : 0);
}

const char *tim_table_group(const struct table *table, size_t slot)
{
    bool grouped = table->kind & (THREADED | SHEET) && slot < table->slot_count;
    return grouped ? table->slots[slot].column->group : NULL;
}

int tim_table_group_width(const struct table *table, size_t first, size_t *last)
{
    int width = table->slots[first].width;
    const char *group = tim_table_group(table, first);
    for (*last = first; group && tim_table_group(table, *last + 1) == group; ++*last)
        width += table->slots[*last + 1].gap + table->slots[*last + 1].width;
    return width;
}

/* Sizes the columns, and returns the room that they leave for labels. */
static int arrange(struct table *table)
{
    for (size_t i = 0; i < table->slot_count; i++) {
        struct slot *slot = &table->slots[i];
        bool starts_group = i > 0 && tim_table_group(table, i) != tim_table_group(table, i - 1);
        slot->gap = table->spacing.between_columns + starts_group;
        slot->width = TIM_MAX(slot->number_width + tim_table_unit_room(table, slot),
                              (int) strlen(slot->column->title));
    }
    int room = table->terminal->width;
    for (size_t first = 0, last; first < table->slot_count; first = last + 1) {
        const char *group = tim_table_group(table, first);
        int width = tim_table_group_width(table, first, &last);
        int lack = TIM_MAX((group ? (int) strlen(group) : 0) - width, 0);
        table->slots[first].width += lack;
        room -= table->slots[first].gap + width + lack;
    }
    return room;
}

static void drop_columns(struct table *table, int spare)
{
    size_t kept = 0;
    for (size_t i = 0; i < table->slot_count; i++)
        if (table->slots[i].column->spare != spare)
            table->slots[kept++] = table->slots[i];
    table->slot_count = kept;
}

static void fit(struct table *table)
{
    int wanted = table->label_width, room = 0;
    for (size_t i = 0; i < TIM_COUNT_OF(spacings) && room < TIM_MIN(wanted, GOOD_LABEL_ROOM); i++) {
        table->spacing = spacings[i];
        room = arrange(table);
    }
    for (int spare = MOST_SPARE; spare > 0 && room < TIM_MIN(wanted, LEAST_LABEL_ROOM); spare--) {
        drop_columns(table, spare);
        room = arrange(table);
    }
    table->label_width = TIM_MAX(TIM_MIN(wanted, room), (int) strlen(LABEL_TITLE));

    /* Indentation takes what the labels leave, or up to half of their room if they must be cut. */
    int indentation = TIM_MAX(table->label_width - table->longest_label, table->label_width / 2);
    table->levels = table->deepest;
    if (table->deepest > MOST_LEVELS ||
        (wanted > room && LEVEL_WIDTH * table->deepest > indentation)) {
        indentation -= snprintf(NULL, 0, DEPTH_FORMAT, table->deepest);
        table->levels = TIM_MIN(TIM_MAX(indentation, 0) / LEVEL_WIDTH, MOST_LEVELS);
    }
}

void tim_table_lay_out(struct table *table)
{
    measure(table);
    fit(table);
}
