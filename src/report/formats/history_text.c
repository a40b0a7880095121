/* A line of bars for each of the main regions. Columns are equally long in time, whatever the
 * intervals are, and bars start from zero, so that noise looks flat. */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/merge_rule.h"
#include "report/formats/change.h"
#include "report/formats/history.h"
#include "report/formats/owners.h"
#include "report/formats/readable.h"

#define MOST_LINES 8
#define LEAST_INTERVALS_WITH_LAPS 2
#define MOST_COLUMNS 120
#define MOST_LABEL_ROOM 32
#define PEAK_WIDTH 11
#define GAP 2
#define TICK_SPACING 12
#define HEIGHTS 8

static const char *const utf8_bars[HEIGHTS] = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
static const char *const ascii_bars[HEIGHTS] = { "_", ".", ":", "-", "=", "+", "*", "#" };

struct line {
    uint32_t row;
    double weight;
    char *label;
};

struct chart {
    const struct tim_terminal *terminal;
    const struct tim_tree *tree;
    const struct tim_timeline *timeline;
    struct tim_interval_figures *series; /* of the row at hand */
    struct line lines[MOST_LINES];       /* in the order of the table */
    size_t line_count;
    bool lacks_rows;
    int label_width;
    int columns;
};

struct moment {
    char text[TIM_NUMBER_SIZE];
};

/* With enough digits to tell the edges apart, and in the unit of --from and --to. */
static struct moment moment_of(const struct tim_timeline *timeline, size_t edge)
{
    int digits = 0;
    for (int64_t unit = 1000000000; unit * 10 > timeline->length_ns && digits < 3; unit /= 10)
        digits++;
    struct moment moment;
    snprintf(moment.text, sizeof moment.text, "%.*f s", digits, tim_edge_seconds(timeline, edge));
    return moment;
}

void tim_text_span(const struct tim_terminal *terminal, const struct tim_timeline *timeline)
{
    if (!timeline->is_selected)
        return;
    tim_terminal_paragraph(terminal, "Span      ", "laps that ended from %s to %s, %s",
                           moment_of(timeline, 0).text, moment_of(timeline, timeline->count).text,
                           timeline->is_narrowed ? "the nearest edges of intervals"
                                                 : "which is the whole run");
}

static bool has_history(struct chart *chart, uint32_t row)
{
    if (!tim_tree_series(chart->tree, row, 0, chart->series)) {
        chart->lacks_rows = true;
        return false;
    }
    size_t with_laps = 0;
    for (size_t i = 0; i < chart->timeline->count; i++)
        with_laps += chart->series[i].count > 0;
    return with_laps >= LEAST_INTERVALS_WITH_LAPS;
}

/* The rows with the largest totals. */
static void choose_lines(struct chart *chart)
{
    for (uint32_t row = 0; (row = tim_tree_next(chart->tree, row));) {
        struct tim_figures figures;
        tim_tree_figures(chart->tree, row, 0, &figures);
        size_t least = 0;
        for (size_t i = 1; i < chart->line_count; i++)
            least = chart->lines[i].weight < chart->lines[least].weight ? i : least;
        bool is_full = chart->line_count == MOST_LINES;
        bool is_large =
            figures.lap_sum > 0 && (!is_full || figures.lap_sum > chart->lines[least].weight);
        /* Small rows are looked at until one lacks its history, so no more than have one. */
        if ((!is_large && chart->lacks_rows) || !has_history(chart, row) || !is_large)
            continue;
        if (is_full)
            memmove(&chart->lines[least], &chart->lines[least + 1],
                    (--chart->line_count - least) * sizeof chart->lines[0]);
        chart->lines[chart->line_count++] = (struct line){ .row = row, .weight = figures.lap_sum };
    }
}

/* With its parent's, since a label may be in several places. NULL without memory. */
static char *label_of(const struct tim_tree *tree, uint32_t index)
{
    struct tim_owner owner = tim_row_owner(tree, index);
    char whose[48] = "";
    if (tree->grouping == TIM_BY_RANK)
        snprintf(whose, sizeof whose, " (rank %d)", owner.rank);
    else if (tree->grouping == TIM_BY_PROCESS)
        snprintf(whose, sizeof whose, " (pid %d)", owner.pid);
    else if (tree->grouping == TIM_BY_THREAD && tree->profile->processes.count > 1)
        snprintf(whose, sizeof whose, " (pid %d, thread %u)", owner.pid, owner.thread);
    else if (tree->grouping == TIM_BY_THREAD)
        snprintf(whose, sizeof whose, " (thread %u)", owner.thread);
    const struct tim_row *row = &tree->rows.items[index];
    char *label;
    return asprintf(&label, "%s%s%s%s",
                    row->parent ? tree->rows.items[row->parent].label->text : "",
                    row->parent ? "/" : "", row->label->text, whose) < 0
               ? NULL
               : label;
}

static void pad(const struct chart *chart, int width)
{
    for (; width > 0; width--)
        tim_emit_char(chart->terminal->out, ' ');
}

/* The laps of the intervals whose middles are in the column, or else of the one around its own. */
static double mean_in_column(const struct chart *chart, int column)
{
    const struct tim_timeline *timeline = chart->timeline;
    double origin = tim_edge_seconds(timeline, 0);
    double width = (tim_edge_seconds(timeline, timeline->count) - origin) / chart->columns;
    double left = origin + column * width;
    size_t first = 0, end = 0, around = 0;
    for (size_t i = 0; i < timeline->count; i++) {
        double middle = (tim_edge_seconds(timeline, i) + tim_edge_seconds(timeline, i + 1)) / 2;
        first += middle < left;
        end += middle < left + width;
        around = tim_edge_seconds(timeline, i) <= left + width / 2 ? i : around;
    }
    return tim_mean_lap(chart->series, TIM_MIN(first, around), TIM_MAX(end, around + 1));
}

static void write_line(const struct chart *chart, const struct line *line)
{
    const struct tim_terminal *terminal = chart->terminal;
    double means[MOST_COLUMNS];
    double peak = 0;
    for (int column = 0; column < chart->columns; column++) {
        means[column] = mean_in_column(chart, column);
        peak = TIM_MAX(means[column], peak);
    }
    int used = tim_terminal_write(terminal, line->label, strlen(line->label), chart->label_width);
    pad(chart, chart->label_width - used + GAP);
    const char *const *bars = terminal->symbols->rule[1] ? utf8_bars : ascii_bars;
    for (int column = 0; column < chart->columns; column++) {
        double height = means[column] / peak * HEIGHTS - 0.5;
        int bar = height >= HEIGHTS - 1 ? HEIGHTS - 1 : height > 0 ? (int) height : 0;
        tim_emit_text(terminal->out, isnan(means[column]) ? " " : bars[bar]);
    }
    struct tim_readable text = tim_readable_amount(&chart->tree->component->values[0], peak);
    pad(chart, GAP);
    tim_emit_text(terminal->out, text.number);
    pad(chart, *text.unit != '\0');
    tim_emit_text(terminal->out, text.unit);
    tim_emit_char(terminal->out, '\n');
}

/* Ticks are at 1, 2 or 5 times a power of ten. */
static void write_axis(const struct chart *chart)
{
    double from = tim_edge_seconds(chart->timeline, 0);
    double to = tim_edge_seconds(chart->timeline, chart->timeline->count);
    if (!(to > from))
        return;
    double per_column = (to - from) / chart->columns;
    double step = 0.001;
    for (int i = 0; step < per_column * TICK_SPACING * 0.75; i++)
        step *= i % 3 == 1 ? 2.5 : 2;

    int at = -(chart->label_width + GAP);
    int64_t first = (int64_t) (from / step);
    for (int64_t tick = first + ((double) first * step < from); (double) tick * step < to; tick++) {
        char text[TIM_NUMBER_SIZE];
        int length = snprintf(text, sizeof text, "|%.10g s", (double) tick * step);
        int column = (int) (((double) tick * step - from) / per_column);
        if (column <= at || column + length > chart->columns + GAP + PEAK_WIDTH)
            continue;
        pad(chart, column - at);
        tim_emit_text(chart->terminal->out, text);
        at = column + length;
    }
    tim_emit_char(chart->terminal->out, '\n');
}

static void write_change(const struct chart *chart, const struct line *line)
{
    struct tim_change change;
    if (!tim_find_change(chart->series, chart->timeline->count, &change))
        return;
    const struct timemory_value *value = &chart->tree->component->values[0];
    struct tim_readable before = tim_readable_amount(value, change.before);
    struct tim_readable after = tim_readable_amount(value, change.after);
    bool rose = change.after > change.before;
    bool is_time = value->quantity == TIMEMORY_QUANTITY_TIME;
    tim_terminal_paragraph(
        chart->terminal, "! ", "%.200s %s at about %s: mean lap %s%s%s before, %s%s%s after",
        line->label, is_time ? (rose ? "slowed down" : "sped up") : (rose ? "rose" : "fell"),
        moment_of(chart->timeline, change.edge).text, before.number, *before.unit ? " " : "",
        before.unit, after.number, *after.unit ? " " : "", after.unit);
}

static int write_chart(struct chart *chart)
{
    const struct tim_terminal *terminal = chart->terminal;
    for (size_t i = 0; i < chart->line_count; i++) {
        char *label = chart->lines[i].label = label_of(chart->tree, chart->lines[i].row);
        if (!label)
            return -ENOMEM;
        int width = tim_terminal_measure(terminal, label, strlen(label));
        chart->label_width = TIM_MAX(chart->label_width, width);
    }
    chart->label_width = TIM_MIN(chart->label_width, TIM_MIN(terminal->width / 3, MOST_LABEL_ROOM));
    chart->columns =
        TIM_MIN(terminal->width - chart->label_width - 2 * GAP - PEAK_WIDTH, MOST_COLUMNS);

    const struct timemory_component *component = chart->tree->component;
    bool several = tim_lists_values(component);
    tim_emit_char(terminal->out, '\n');
    tim_terminal_paragraph(
        terminal, "", "%s%s%s over time: the mean lap, from 0 to the figure at right",
        component->name, several ? ": " : "", several ? component->values[0].name : "");
    for (size_t i = 0; i < chart->line_count; i++) {
        tim_tree_series(chart->tree, chart->lines[i].row, 0, chart->series);
        write_line(chart, &chart->lines[i]);
    }
    write_axis(chart);
    for (size_t i = 0; i < chart->line_count; i++) {
        tim_tree_series(chart->tree, chart->lines[i].row, 0, chart->series);
        write_change(chart, &chart->lines[i]);
    }
    return 0;
}

int tim_text_history(const struct tim_terminal *terminal, const struct tim_tree *tree)
{
    struct chart chart = { .terminal = terminal,
                           .tree = tree,
                           .timeline = &tree->profile->timeline };
    if (chart.timeline->count == 0)
        return 0;
    if (!(chart.series = calloc(chart.timeline->count, sizeof *chart.series)))
        return -ENOMEM;
    choose_lines(&chart);
    int result = chart.line_count > 0 ? write_chart(&chart) : 0;
    if (chart.line_count == 0 && (chart.lacks_rows || !chart.timeline->is_narrowed))
        tim_emit_char(terminal->out, '\n');
    if (chart.line_count == 0 && !chart.timeline->is_narrowed && !chart.lacks_rows)
        tim_terminal_paragraph(terminal, "",
                               "No history is drawn, since no region has laps in two intervals.");
    if (chart.lacks_rows)
        tim_terminal_paragraph(terminal, "! ",
                               "Some rows have no history: the recorder had no memory for it.");
    for (size_t i = 0; i < chart.line_count; i++)
        free(chart.lines[i].label);
    free(chart.series);
    return result;
}
