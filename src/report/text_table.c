/* <label>.txt and the table on stdout. One pass measures the columns and a second writes them. */
#include <errno.h>
#include <math.h>
#include <stdio.h>

#include "base/number.h"
#include "base/spelling.h"
#include "os/clock.h"
#include "report/plain_text.h"
#include "report/view.h"
#include "settings/settings.h"

#define NARROWEST_COLUMN 6
#define ELLIPSIS "..."
#define ELLIPSIS_LENGTH (sizeof ELLIPSIS - 1)
#define CELL_SIZE (2 * TIM_NUMBER_SIZE) /* of a number or a date */

enum column {
    LABEL,
    COUNT,
    DEPTH,
    METRIC,
    UNITS,
    SUM,
    MEAN,
    MIN,
    MAX,
    VAR,
    STDDEV,
    SELF,
    COLUMNS
};

static const struct {
    const char *heading;
    enum tim_setting setting;
    uint32_t hidden_by;
} columns[COLUMNS] = {
    [LABEL] = { .heading = "LABEL" },
    [COUNT] = { "COUNT", TIM_SETTING_PRINT_COUNT, TIMEMORY_HIDE_COUNT },
    [DEPTH] = { "DEPTH", TIM_SETTING_PRINT_DEPTH, TIMEMORY_HIDE_DEPTH },
    [METRIC] = { "METRIC", TIM_SETTING_PRINT_METRIC, TIMEMORY_HIDE_METRIC },
    [UNITS] = { "UNITS", TIM_SETTING_PRINT_UNITS, TIMEMORY_HIDE_UNITS },
    [SUM] = { "SUM", TIM_SETTING_PRINT_SUM, TIMEMORY_HIDE_SUM },
    [MEAN] = { "MEAN", TIM_SETTING_PRINT_MEAN, TIMEMORY_HIDE_MEAN },
    [MIN] = { "MIN", TIM_SETTING_PRINT_MIN, TIMEMORY_HIDE_STATISTICS },
    [MAX] = { "MAX", TIM_SETTING_PRINT_MAX, TIMEMORY_HIDE_STATISTICS },
    [VAR] = { "VAR", TIM_SETTING_PRINT_VARIANCE, TIMEMORY_HIDE_STATISTICS },
    [STDDEV] = { "STDDEV", TIM_SETTING_PRINT_STDDEV, TIMEMORY_HIDE_STATISTICS },
    [SELF] = { "% SELF", TIM_SETTING_PRINT_SELF, TIMEMORY_HIDE_SELF },
};

static const struct tim_display percentage = { .decimals = 1 };

struct table {
    const struct tim_view *view;
    struct tim_emitter *outputs[2];
    size_t widths[COLUMNS]; /* in characters, without padding; 0 for a hidden column */
    size_t inner_width;     /* of the whole table, between its outer padding */
    size_t longest_text;    /* MAX_WIDTH. Numbers are never cut. */
    bool has_partial_rows;
    char *line;
};

static bool is_shown(const struct timemory_component *component, enum column column)
{
    if (column == LABEL)
        return true;
    if (column >= MIN && column <= STDDEV && !tim_setting_flag(TIM_SETTING_PRINT_STATS))
        return false;
    return !(component->flags & columns[column].hidden_by) &&
           tim_setting_flag(columns[column].setting);
}

/* For a ratio this is the share of its numerator, since ratios do not add up. */
static double self_percent(const struct tim_view *view, uint32_t row, uint32_t value, double own)
{
    if (own == 0)
        return 0;
    if (!view->tree.rows.items[row].first_child)
        return 100;
    struct tim_figures children;
    tim_view_add_children(view, row, value, &children);
    return TIM_MAX(100 * (1 - children.numerator / own), 0);
}

/* Fills SUM to SELF in display units, and `figures` in raw ones. */
static void compute_numbers(const struct tim_view *view, uint32_t row, uint32_t value,
                            struct tim_figures *figures, double numbers[COLUMNS])
{
    tim_view_figures(view, row, value, figures);
    double unit = view->displays[value].unit_size;
    numbers[SUM] = figures->total / unit;
    numbers[MEAN] = figures->mean / unit;
    numbers[MIN] = figures->min / unit;
    numbers[MAX] = figures->max / unit;
    numbers[VAR] = figures->variance / (unit * unit);
    numbers[STDDEV] = figures->stddev / unit;
    numbers[SELF] = self_percent(view, row, value, figures->numerator);
}

/* strftime would name days and months in the host's language. */
static size_t format_instant(char cell[CELL_SIZE], int64_t epoch_ns)
{
    struct tm time;
    const char *zone = tim_clock_local(epoch_ns, &time);
    return (size_t) snprintf(cell, CELL_SIZE, "%.3s %.3s %02d %02d:%02d:%02d %d %.16s / %lld",
                             &"SunMonTueWedThuFriSat"[3 * time.tm_wday],
                             &"JanFebMarAprMayJunJulAugSepOctNovDec"[3 * time.tm_mon], time.tm_mday,
                             time.tm_hour, time.tm_min, time.tm_sec, time.tm_year + 1900, zone,
                             (long long) epoch_ns);
}

static size_t format_number(char cell[CELL_SIZE], enum column column, double number,
                            const struct tim_display *display)
{
    return (size_t) (tim_format_displayed(cell, number, column == SELF ? &percentage : display) -
                     cell);
}

static bool is_instant(const struct tim_view *view, uint32_t value)
{
    return view->tree.component->values[value].quantity == TIMEMORY_QUANTITY_INSTANT;
}

static void widen(struct table *table, enum column column, size_t width)
{
    if (table->widths[column])
        table->widths[column] = TIM_MAX(table->widths[column], width);
}

static void widen_for_text(struct table *table, enum column column, size_t lead, const char *text,
                           size_t size)
{
    if (lead + size > table->widths[column])
        widen(
            table, column,
            TIM_MIN(lead + tim_plain_length(text, size, table->longest_text), table->longest_text));
}

/* The mark goes before the label, whose end may be cut. Returns the length. */
static size_t decorate(const struct table *table, const struct tim_row *row, char *out)
{
    char *end = tim_view_decorate(table->view, row, out);
    if (row->is_partial)
        *end++ = '~';
    return (size_t) (end - out);
}

static void measure_rows(struct table *table)
{
    const struct tim_tree *tree = &table->view->tree;
    char text[TIM_DECORATION_SIZE];
    uint64_t most_laps = 0;
    for (uint32_t index = tim_tree_next(tree, 0); index; index = tim_tree_next(tree, index)) {
        const struct tim_row *row = &tree->rows.items[index];
        widen_for_text(table, LABEL, decorate(table, row, text), row->label->text,
                       row->label->length);
        table->has_partial_rows |= row->is_partial;
        most_laps = TIM_MAX(most_laps, row->count);
    }
    widen(table, COUNT, (size_t) (tim_format_unsigned(text, most_laps) - text));
    widen(table, DEPTH, (size_t) (tim_format_unsigned(text, table->view->deepest) - text));
}

/* A column's widest number is its lowest or its highest, so no other is formatted here. */
static void measure_value(struct table *table, uint32_t value)
{
    const struct tim_view *view = table->view;
    const struct tim_tree *tree = &view->tree;
    const struct tim_display *display = &view->displays[value];
    const char *name = tree->component->values[value].name;
    widen_for_text(table, METRIC, 0, name, strlen(name));
    widen_for_text(table, UNITS, 0, display->unit, strlen(display->unit));

    char cell[CELL_SIZE];
    double lowest[COLUMNS] = { 0 };
    double highest[COLUMNS] = { 0 };
    for (uint32_t row = tim_tree_next(tree, 0); row; row = tim_tree_next(tree, row)) {
        struct tim_figures figures;
        double numbers[COLUMNS];
        compute_numbers(view, row, value, &figures, numbers);
        if (is_instant(view, value) && tree->rows.items[row].count)
            widen(table, SUM, format_instant(cell, figures.exact_total));
        for (enum column column = SUM; column <= SELF; column++) {
            lowest[column] = TIM_MIN(numbers[column], lowest[column]);
            highest[column] = TIM_MAX(numbers[column], highest[column]);
        }
    }
    for (enum column column = SUM; column <= SELF; column++) {
        widen(table, column, format_number(cell, column, lowest[column], display));
        widen(table, column, format_number(cell, column, highest[column], display));
        if (column != SELF)
            widen(table, column, (size_t) display->width);
    }
}

static void measure(struct table *table)
{
    const struct timemory_component *component = table->view->tree.component;
    int64_t longest = tim_setting_integer(TIM_SETTING_MAX_WIDTH);
    table->longest_text = longest > 0 ? TIM_MAX((size_t) longest, ELLIPSIS_LENGTH) : INT32_MAX;
    for (enum column column = LABEL; column < COLUMNS; column++)
        table->widths[column] = is_shown(component, column) ? NARROWEST_COLUMN : 0;
    measure_rows(table);
    for (uint32_t value = 0; value < component->value_count; value++)
        measure_value(table, value);
    table->inner_width = table->widths[LABEL];
    for (enum column column = COUNT; column < COLUMNS; column++)
        table->inner_width += table->widths[column] ? table->widths[column] + strlen(" | ") : 0;
}

static char *repeat(char *at, char byte, size_t times)
{
    return (char *) memset(at, byte, times) + times;
}

/* Each cell is written with the padding and the bar that follow it. */
static char *end_cell(char *at, size_t spaces)
{
    return mempcpy(spaces ? repeat(at, ' ', spaces) : at, " | ", 3);
}

static char *begin_line(const struct table *table)
{
    return mempcpy(table->line, "| ", 2);
}

/* The line ends in a bar and one more byte, which gives way to the newline. */
static void end_line(const struct table *table, char *end)
{
    end[-1] = '\n';
    for (size_t i = 0; i < TIM_COUNT_OF(table->outputs); i++)
        if (table->outputs[i])
            tim_emit_bytes(table->outputs[i], table->line, (size_t) (end - table->line));
}

/* The first `lead` characters of the cell are at `at` already. */
static char *put_text(const struct table *table, enum column column, char *at, size_t lead,
                      const char *text, size_t size)
{
    size_t width = table->widths[column];
    if (!width)
        return at;
    size_t longest = table->longest_text;
    size_t length = lead + tim_plain_length(text, size, longest + 1);
    if (length <= longest)
        return end_cell(tim_plain_copy(at + lead, text, size, length), width - length);
    size_t kept = longest - ELLIPSIS_LENGTH;
    at = kept <= lead ? at + kept : tim_plain_copy(at + lead, text, size, kept - lead);
    return end_cell(mempcpy(at, ELLIPSIS, ELLIPSIS_LENGTH), width - longest);
}

static char *put_right(const struct table *table, enum column column, char *at, const char *cell,
                       size_t length)
{
    size_t width = table->widths[column];
    if (!width)
        return at;
    if (length < width)
        at = repeat(at, ' ', width - length);
    return end_cell(mempcpy(at, cell, length), 0);
}

static char *put_region(const struct table *table, char *at, const struct tim_row *row)
{
    char cell[CELL_SIZE];
    at = put_text(table, LABEL, at, decorate(table, row, at), row->label->text, row->label->length);
    at = put_right(table, COUNT, at, cell, (size_t) (tim_format_unsigned(cell, row->count) - cell));
    return put_right(table, DEPTH, at, cell,
                     (size_t) (tim_format_unsigned(cell, row->depth) - cell));
}

static char *put_value(const struct table *table, char *at, uint32_t index, uint32_t value)
{
    const struct tim_view *view = table->view;
    const struct tim_row *row = &view->tree.rows.items[index];
    const struct tim_display *display = &view->displays[value];
    const char *name = view->tree.component->values[value].name;
    at = put_text(table, METRIC, at, 0, name, strlen(name));
    at = put_text(table, UNITS, at, 0, display->unit, strlen(display->unit));

    struct tim_figures figures;
    double numbers[COLUMNS];
    compute_numbers(view, index, value, &figures, numbers);
    char cell[CELL_SIZE] = "-";
    size_t length = 1;
    double in_cell = NAN; /* neighbours are often equal: with one lap, SUM to MAX are */
    for (enum column column = SUM; column <= SELF; column++) {
        if (row->count && column == SUM && is_instant(view, value)) {
            length = format_instant(cell, figures.exact_total);
        } else if (row->count && (column == SELF || numbers[column] != in_cell)) {
            in_cell = numbers[column];
            length = format_number(cell, column, in_cell, display);
        }
        at = put_right(table, column, at, cell, length);
    }
    return at;
}

static void write_row(const struct table *table, uint32_t row)
{
    const struct tim_tree *tree = &table->view->tree;
    for (uint32_t value = 0; value < tree->component->value_count; value++) {
        char *at = begin_line(table);
        if (value == 0)
            at = put_region(table, at, &tree->rows.items[row]);
        else
            for (enum column column = LABEL; column <= DEPTH; column++)
                at = put_right(table, column, at, "", 0);
        end_line(table, put_value(table, at, row, value));
    }
}

/* `divider` stands between the columns. */
static void write_rule(const struct table *table, char divider)
{
    char *at = mempcpy(table->line, "|", 1);
    for (enum column column = LABEL; column < COLUMNS; column++) {
        if (table->widths[column]) {
            at = repeat(at, '-', table->widths[column] + 2);
            *at++ = divider;
        }
    }
    at[-1] = '|';
    end_line(table, at + 1);
}

/* How many bytes of `text` go on one line: whole words, unless one word alone is too long. */
static size_t wrap(const char *text, size_t width)
{
    size_t fits = 0;
    while (text[fits]) {
        size_t next = fits + 1 + strcspn(text + fits + 1, " ");
        if (tim_plain_length(text, next, width + 1) > width)
            break;
        fits = next;
    }
    if (fits > 0)
        return fits;
    fits = width;
    while (fits > 1 && (text[fits] & 0xc0) == 0x80) /* inside a character */
        fits--;
    return fits;
}

static void write_title(const struct table *table)
{
    const char *text = table->view->tree.component->description;
    while (*(text += strspn(text, " "))) {
        size_t size = wrap(text, table->inner_width);
        size_t spare = table->inner_width - tim_plain_length(text, size, size);
        char *start = repeat(begin_line(table), ' ', spare / 2);
        char *end = tim_plain_copy(start, text, size, size);
        for (char *at = start; at < end; at++)
            *at = tim_upper(*at);
        end_line(table, end_cell(end, spare - spare / 2));
        text += size;
    }
}

static void write_headings(const struct table *table)
{
    char *at = begin_line(table);
    for (enum column column = LABEL; column < COLUMNS; column++) {
        if (!table->widths[column])
            continue;
        size_t spare = table->widths[column] - strlen(columns[column].heading);
        size_t left = spare ? (spare - 1) / 2 : 0; /* 3.3 sets them left of the centre */
        at = end_cell(stpcpy(repeat(at, ' ', left), columns[column].heading), spare - left);
    }
    end_line(table, at);
}

int tim_write_table(const struct tim_view *view, struct tim_emitter *file,
                    struct tim_emitter *terminal)
{
    struct table table = { .view = view, .outputs = { file, terminal } };
    measure(&table);
    /* A decoration is written whole before it is cut, and an odd number may overrun its column. */
    table.line = tim_arena_allocate(view->arena, table.inner_width * TIM_PLAIN_CHARACTER_SIZE +
                                                     TIM_DECORATION_SIZE + COLUMNS * CELL_SIZE);
    if (!table.line)
        return -ENOMEM;

    write_rule(&table, '-');
    write_title(&table);
    write_rule(&table, '-');
    write_headings(&table);
    write_rule(&table, '|');
    int64_t rows_per_rule = tim_setting_integer(TIM_SETTING_SEPARATOR_FREQ);
    int64_t since_rule = 0;
    for (uint32_t row = tim_tree_next(&view->tree, 0); row; row = tim_tree_next(&view->tree, row)) {
        if (rows_per_rule > 0 && since_rule++ == rows_per_rule) {
            write_rule(&table, '|');
            since_rule = 1;
        }
        write_row(&table, row);
    }
    write_rule(&table, '-');
    for (size_t i = 0; table.has_partial_rows && i < TIM_COUNT_OF(table.outputs); i++)
        if (table.outputs[i])
            tim_emit_text(table.outputs[i],
                          "~ Partial: this function or one above it was switched off, and later "
                          "calls count to the caller. See `timemory report`.\n");
    return 0;
}
