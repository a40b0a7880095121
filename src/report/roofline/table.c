/* For people: what bounds each region, and how far it is from that roof. */
#include <stdio.h>

#include "report/formats/readable.h"
#include "report/plain_text.h"
#include "report/roofline/words.h"

#define GAP 2
#define DEEPEST_INDENT 8
#define NARROWEST_LABEL 12
#define LONGEST_HTML_LABEL 200

enum column {
    THREADS,
    TIME,
    INTENSITY,
    RATE,
    TRAFFIC,
    BOUND,
    FRACTION,
    DISTANCE,
    NOTES,
    COLUMNS
};

struct cells {
    struct tim_words of[COLUMNS];
};

struct table {
    const struct tim_roofline *roofline;
    double cutoff;
    size_t shown;
    unsigned remarks; /* of the rows shown */
};

static bool shows(const struct table *table, const struct tim_point_of_region *point)
{
    return point->seconds >= table->cutoff;
}

static struct table choose_rows(const struct tim_roofline *roofline, size_t most)
{
    struct table table = { roofline, .cutoff = tim_roofline_cutoff(roofline, most) };
    for (size_t i = 0; i < roofline->points.count; i++) {
        if (shows(&table, &roofline->points.items[i])) {
            table.shown++;
            table.remarks |= roofline->points.items[i].remarks;
        }
    }
    return table;
}

static char letter_of(const struct table *table, int remark)
{
    return (char) ('a' + __builtin_popcount(table->remarks & ((1U << remark) - 1)));
}

static struct cells titles_of(const struct tim_roofline_type *type)
{
    struct cells cells = { { [THREADS] = { "threads" },
                             [TIME] = { "elapsed" },
                             [RATE] = { "rate" },
                             [TRAFFIC] = { "traffic" },
                             [BOUND] = { "bound" },
                             [FRACTION] = { "of roof" } } };
    snprintf(cells.of[INTENSITY].text, sizeof cells.of->text, "%s/%s", type->operation_unit,
             type->traffic_unit);
    return cells;
}

static struct cells cells_of(const struct table *table, const struct tim_point_of_region *point)
{
    const struct tim_roofline_type *type = table->roofline->type;
    struct cells cells = { {
        [INTENSITY] = tim_words_intensity(point),
        [RATE] = tim_words_rate(point->operations / point->seconds, type->operation_unit),
        [TRAFFIC] = tim_words_rate(point->bytes / point->seconds, type->traffic_unit),
        [FRACTION] = tim_words_fraction(point),
        [DISTANCE] = tim_words_distance(point),
    } };
    size_t room = sizeof cells.of->text;
    struct tim_readable time = tim_readable_duration(point->seconds * 1e9);
    snprintf(cells.of[THREADS].text, room, "%u", point->threads);
    snprintf(cells.of[TIME].text, room, "%.30s %s", time.number, time.unit);
    snprintf(cells.of[BOUND].text, room, "%s", tim_words_bound(table->roofline, point));
    for (int remark = 0, used = 0; remark < TIM_REMARKS; remark++)
        if (point->remarks & 1U << remark)
            used += snprintf(cells.of[NOTES].text + used, room - (size_t) used, "[%c]",
                             letter_of(table, remark));
    return cells;
}

static bool is_figure(enum column column)
{
    return column < BOUND || column == FRACTION;
}

static int depth_of(const struct tim_roofline *roofline, const struct tim_point_of_region *point)
{
    return (int) TIM_MIN(roofline->paths.rows.items[point->row].depth, DEEPEST_INDENT);
}

static void write_notes(const struct table *table, const struct tim_terminal *terminal)
{
    const struct tim_roofline *roofline = table->roofline;
    for (int remark = 0; remark < TIM_REMARKS; remark++)
        if (table->remarks & 1U << remark)
            tim_terminal_paragraph(terminal, (char[]){ '[', letter_of(table, remark), ']', ' ', 0 },
                                   "%s", tim_remark_texts[remark].sentence);
    size_t hidden = roofline->points.count - table->shown;
    if (hidden > 0)
        tim_terminal_paragraph(terminal, "", "Not shown: %s shorter region%s. The JSON has all.",
                               tim_readable_count(hidden).number, tim_plural(hidden, "s"));
    for (size_t i = 0; i < roofline->teams.count; i++)
        if (roofline->teams.items[i].roof.is_disturbed)
            tim_terminal_paragraph(
                terminal, "! ",
                "The roofs of %s were measured on a busy machine, and may be too low.",
                tim_words_team(roofline, &roofline->teams.items[i]).text);
    if (roofline->is_incomplete)
        tim_terminal_paragraph(
            terminal, "! ", "A process did not finish or ran out of room, so work may be missing.");
    if (roofline->has_untimed_work)
        tim_terminal_paragraph(terminal, "! ",
                               "Some work is in no region with an elapsed time, and is left out.");
    if (roofline->has_unmatched_regions)
        tim_terminal_paragraph(terminal, "! ",
                               "Regions that only one of the two runs counted are left out.");
}

static void write_heading(const struct tim_roofline *roofline, const struct tim_terminal *terminal)
{
    const struct tim_roofline_type *type = roofline->type;
    enum tim_level level = tim_roofline_level(roofline);
    tim_terminal_paragraph(terminal, "Command  ", "%s", roofline->command);
    tim_terminal_paragraph(terminal, "Work     ", "%s", tim_words_source(roofline));
    if (*roofline->teams.items[0].roof.name)
        tim_terminal_paragraph(terminal, "Machine  ", "%s", roofline->teams.items[0].roof.name);
    for (size_t i = 0; i < roofline->teams.count; i++) {
        const struct tim_team *team = &roofline->teams.items[i];
        double peak = team->roof.peaks[type->precision], bandwidth = team->roof.bandwidths[level];
        tim_terminal_paragraph(
            terminal, "Roofs    ", "%s: %s %s and %s %s, which meet at %.3g %s/%s",
            tim_words_team(roofline, team).text, tim_words_peak(roofline, type->precision),
            tim_words_rate(peak, type->operation_unit).text, tim_level_titles[level],
            tim_words_rate(bandwidth, type->traffic_unit).text, peak / bandwidth,
            type->operation_unit, type->traffic_unit);
        double plain = tim_roofline_plain_stores(roofline, &team->roof);
        if (plain > 0)
            tim_terminal_paragraph(terminal, "         ", "The plain roof, for plain stores, is %s",
                                   tim_words_rate(plain, type->traffic_unit).text);
    }
}

struct layout {
    int label;
    int columns[COLUMNS]; /* 0 for one that is left out */
};

static void widen(struct layout *layout, const struct cells *cells)
{
    for (int i = 0; i < COLUMNS; i++)
        layout->columns[i] = TIM_MAX(layout->columns[i], (int) strlen(cells->of[i].text));
}

static struct layout lay_out(const struct table *table, const struct tim_terminal *terminal,
                             const struct cells *titles)
{
    static const enum column least_needed[] = { TRAFFIC, TIME, THREADS, INTENSITY, RATE, DISTANCE };
    const struct tim_roofline *roofline = table->roofline;
    struct layout layout = { .label = sizeof "region" - 1 };
    widen(&layout, titles);
    for (size_t i = 0; i < roofline->points.count; i++) {
        const struct tim_point_of_region *point = &roofline->points.items[i];
        if (!shows(table, point))
            continue;
        struct cells cells = cells_of(table, point);
        widen(&layout, &cells);
        const struct tim_label *label = tim_point_label(roofline, point);
        layout.label =
            TIM_MAX(layout.label, GAP * depth_of(roofline, point) +
                                      tim_terminal_measure(terminal, label->text, label->length));
    }
    int room = terminal->width, least = TIM_MIN(layout.label, 2 * NARROWEST_LABEL);
    for (int i = 0; i < COLUMNS; i++)
        room -= layout.columns[i] ? GAP + layout.columns[i] : 0;
    for (size_t i = 0; room < least && i < TIM_COUNT_OF(least_needed); i++) {
        room += GAP + layout.columns[least_needed[i]];
        layout.columns[least_needed[i]] = 0;
    }
    layout.label = TIM_MIN(layout.label, TIM_MAX(room, NARROWEST_LABEL));
    return layout;
}

/* Spaces are held back, so that no line ends in them. */
static void write_line(const struct tim_terminal *terminal, const struct layout *layout, int indent,
                       const char *label, const struct cells *cells)
{
    struct tim_emitter *out = terminal->out;
    indent = TIM_MIN(indent, layout->label / 2);
    tim_emit_repeat(out, ' ', (size_t) indent);
    int spaces = layout->label - indent;
    spaces -= tim_terminal_write(terminal, label, strlen(label), spaces);
    for (int i = 0; i < COLUMNS; i++) {
        if (!layout->columns[i])
            continue;
        int spare = layout->columns[i] - (int) strlen(cells->of[i].text);
        spaces += GAP + (is_figure(i) ? spare : 0);
        if (*cells->of[i].text) {
            tim_emit_repeat(out, ' ', (size_t) spaces);
            tim_emit_text(out, cells->of[i].text);
            spaces = 0;
        }
        spaces += is_figure(i) ? 0 : spare;
    }
    tim_emit_char(out, '\n');
}

void tim_roofline_write_text(const struct tim_roofline *roofline,
                             const struct tim_terminal *terminal, size_t most)
{
    struct table table = choose_rows(roofline, most);
    struct cells titles = titles_of(roofline->type);
    struct layout layout = lay_out(&table, terminal, &titles);
    write_heading(roofline, terminal);
    tim_emit_char(terminal->out, '\n');
    tim_terminal_begin_style(terminal, TIM_STYLE_STRONG);
    write_line(terminal, &layout, 0, "region", &titles);
    tim_terminal_end_style(terminal, TIM_STYLE_STRONG);
    for (size_t i = 0; i < roofline->points.count; i++) {
        const struct tim_point_of_region *point = &roofline->points.items[i];
        if (!shows(&table, point))
            continue;
        struct cells cells = cells_of(&table, point);
        write_line(terminal, &layout, GAP * depth_of(roofline, point),
                   tim_point_label(roofline, point)->text, &cells);
    }
    tim_emit_text(terminal->out, table.remarks ? "\n" : "");
    write_notes(&table, terminal);
}

static void write_html_cells(struct tim_emitter *out, const char *tag, const struct cells *cells)
{
    for (int i = 0; i < COLUMNS; i++) {
        tim_emit_text(out, tag);
        tim_emit_text(out, is_figure(i) ? " class=\"figure\">" : ">");
        tim_emit_xml_text(out, cells->of[i].text, strlen(cells->of[i].text));
    }
    tim_emit_char(out, '\n');
}

void tim_roofline_write_html_table(const struct tim_roofline *roofline, struct tim_emitter *out,
                                   size_t most)
{
    struct table table = choose_rows(roofline, most);
    struct cells cells = titles_of(roofline->type);
    tim_emit_text(out, "<div class=\"places\"><table>\n<thead><tr><th>region");
    write_html_cells(out, "<th", &cells);
    tim_emit_text(out, "<tbody>\n");
    for (size_t i = 0; i < roofline->points.count; i++) {
        const struct tim_point_of_region *point = &roofline->points.items[i];
        if (!shows(&table, point))
            continue;
        char start[128];
        snprintf(start, sizeof start,
                 "<tr data-point=\"%zu\" tabindex=\"0\"><td class=\"label\" style=\"--depth:%d\">",
                 i, depth_of(roofline, point));
        tim_emit_text(out, start);
        const struct tim_label *label = tim_point_label(roofline, point);
        tim_emit_xml_text(out, label->text, TIM_MIN(label->length, LONGEST_HTML_LABEL));
        cells = cells_of(&table, point);
        write_html_cells(out, "<td", &cells);
    }
    tim_emit_text(out, "</table></div>\n<div class=\"remarks\">");
    struct tim_terminal terminal;
    tim_terminal_open(&terminal, out, 0);
    terminal.markup = TIM_HTML;
    write_notes(&table, &terminal);
    tim_emit_text(out, "</div>\n");
}
