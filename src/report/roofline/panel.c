#include "report/roofline/panel.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "report/formats/readable.h"
#include "report/plain_text.h"
#include "report/roofline/words.h"

#define LABEL_SIZE 13.0 /* these two as in the style sheet of chart.c */
#define SMALL_SIZE 11.5
#define WIDEST_LABEL 190.0
#define WIDEST_TOOLTIP 900.0
#define MOST_LABELS 24
#define RADIUS 5.5
#define LEADER_FROM 12.0 /* a label further away than this gets a line to its point */
#define TRIES_ALONG_ROOF 12

struct panel {
    const struct tim_roofline *roofline;
    const struct tim_roof *roof;
    struct tim_axes axes;
    struct tim_box frame;
    struct tim_spacing spacing;
    struct tim_emitter *out;
    TIM_ARRAY(const struct tim_point_of_region *) points; /* the longest first */
};

/* What is off the axes, such as the intensity of no bytes, is on their edge. */
static struct tim_spot spot_at(const struct panel *panel, double log_intensity, double log_rate)
{
    const struct tim_axes *axes = &panel->axes;
    const struct tim_box *frame = &panel->frame;
    double across = (log_intensity - axes->left) / (axes->right - axes->left);
    double up = (log_rate - axes->bottom) / (axes->top - axes->bottom);
    return (struct tim_spot){ frame->left + fmin(fmax(across, 0), 1) * (frame->right - frame->left),
                              frame->bottom - fmin(fmax(up, 0), 1) * (frame->bottom - frame->top) };
}

static struct tim_spot spot_of(const struct panel *panel, const struct tim_point_of_region *point,
                               double rate)
{
    return spot_at(panel, log10(point->operations / point->bytes), log10(rate));
}

static void write_box(const struct panel *panel, const char *classes, struct tim_box box)
{
    tim_emit_format(panel->out,
                    "<rect class=\"%s\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"/>\n",
                    classes, box.left, box.top, box.right - box.left, box.bottom - box.top);
}

static void write_tick(const struct panel *panel, const char *classes, struct tim_spot spot,
                       int exponent)
{
    char text[32];
    if (abs(exponent) > 4)
        snprintf(text, sizeof text, "1e%d", exponent);
    else
        snprintf(text, sizeof text, "%g", pow(10, exponent));
    tim_svg_text(panel->out, classes, spot, 0, text);
}

static void write_grid(const struct panel *panel, bool is_upright)
{
    const struct tim_axes *axes = &panel->axes;
    const struct tim_box *frame = &panel->frame;
    double least = is_upright ? axes->left : axes->bottom;
    double most = is_upright ? axes->right : axes->top;
    double decade =
        (is_upright ? frame->right - frame->left : frame->bottom - frame->top) / (most - least);
    int stride = (int) ceil((is_upright ? 48 : 20) / decade);
    for (int exponent = (int) floor(least); exponent <= most; exponent++) {
        for (int digit = 1; digit < (decade >= 50 ? 10 : 2); digit++) {
            double at = exponent + log10(digit);
            if (at < least || at > most || exponent % stride != 0)
                continue;
            struct tim_spot from =
                spot_at(panel, is_upright ? at : -INFINITY, is_upright ? -INFINITY : at);
            struct tim_spot to =
                spot_at(panel, is_upright ? at : INFINITY, is_upright ? INFINITY : at);
            tim_svg_line(panel->out, digit == 1 ? "grid" : "grid minor", from, to);
            if (digit == 1 && is_upright)
                write_tick(panel, "small middle", (struct tim_spot){ from.x, from.y + 17 },
                           exponent);
            else if (digit == 1)
                write_tick(panel, "small end", (struct tim_spot){ from.x - 7, from.y + 4 },
                           exponent - 9);
        }
    }
}

static void write_axes(const struct panel *panel, const struct tim_team *team)
{
    const struct tim_roofline_type *type = panel->roofline->type;
    const struct tim_box *frame = &panel->frame;
    write_grid(panel, true);
    write_grid(panel, false);
    write_box(panel, "frame", *frame);
    char text[96];
    snprintf(text, sizeof text, "%s%s", tim_words_team(panel->roofline, team).text,
             team->roof.is_disturbed ? ", on a busy machine" : "");
    tim_svg_text(panel->out, "strong", (struct tim_spot){ frame->left, frame->top - 9 }, 0, text);
    snprintf(text, sizeof text, "Intensity, %s/%s", type->operation_unit, type->traffic_unit);
    tim_svg_text(panel->out, "small middle",
                 (struct tim_spot){ (frame->left + frame->right) / 2, frame->bottom + 36 }, 0,
                 text);
    snprintf(text, sizeof text, "Rate, G%s/s", type->operation_unit);
    tim_svg_text(panel->out, "small middle",
                 (struct tim_spot){ frame->left - 48, (frame->top + frame->bottom) / 2 }, -M_PI / 2,
                 text);
}

struct edge {
    struct tim_spot from, to;
    const char *classes;
    bool is_level;
    char text[96];
};

static double highest(const double *rates, int count)
{
    double most = 0;
    for (int i = 0; i < count; i++)
        most = fmax(most, rates[i]);
    return most;
}

/* Where a slope enters the frame, on its left or at its bottom. */
static struct tim_spot foot_of(const struct panel *panel, double bandwidth)
{
    double left = fmax(panel->axes.left, panel->axes.bottom - log10(bandwidth));
    return spot_at(panel, left, left + log10(bandwidth));
}

static struct tim_spot ridge_of(const struct panel *panel, double peak, double bandwidth)
{
    return spot_at(panel, log10(peak / bandwidth), log10(peak));
}

/* The two that bound come first, so that they are sure of room for their labels. */
static size_t list_edges(const struct panel *panel, struct edge *edges)
{
    const struct tim_roofline *roofline = panel->roofline;
    const struct tim_roof *roof = panel->roof;
    const struct tim_roofline_type *type = roofline->type;
    size_t count = 2;
    double plain = tim_roofline_plain_stores(roofline, roof);
    if (plain > 0) {
        struct edge *edge = &edges[count++];
        *edge = (struct edge){ foot_of(panel, plain),
                               ridge_of(panel, roof->peaks[type->precision], plain),
                               .classes = "memory thin" };
        snprintf(edge->text, sizeof edge->text, "plain stores %s",
                 tim_words_rate(plain, type->traffic_unit).text);
    }
    for (int i = TIM_LEVELS - 1; i >= 0; i--) {
        if (roof->bandwidths[i] == 0)
            continue;
        bool bounds = i == (int) tim_roofline_level(roofline);
        struct edge *edge = &edges[bounds ? 0 : count++];
        double peak = bounds ? roof->peaks[type->precision] : highest(roof->peaks, TIM_PRECISIONS);
        *edge = (struct edge){ foot_of(panel, roof->bandwidths[i]),
                               ridge_of(panel, peak, roof->bandwidths[i]),
                               .classes = roofline->levels & 1U << i ? "memory" : "other" };
        snprintf(edge->text, sizeof edge->text, "%s %s", tim_level_titles[i],
                 tim_words_rate(roof->bandwidths[i], type->traffic_unit).text);
    }
    for (int i = 0; i < TIM_PRECISIONS; i++) {
        if (roof->peaks[i] == 0)
            continue;
        bool bounds = i == (int) type->precision;
        struct edge *edge = &edges[bounds ? 1 : count++];
        *edge =
            (struct edge){ ridge_of(panel, roof->peaks[i], highest(roof->bandwidths, TIM_LEVELS)),
                           spot_at(panel, INFINITY, log10(roof->peaks[i])),
                           bounds ? "compute" : "other", .is_level = true };
        snprintf(edge->text, sizeof edge->text, "%s %s", tim_words_peak(roofline, i),
                 tim_words_rate(roof->peaks[i], type->operation_unit).text);
    }
    return count;
}

static void write_edges(struct panel *panel, const struct edge *edges, size_t count)
{
    const struct tim_box *frame = &panel->frame;
    tim_emit_format(panel->out,
                    "<path class=\"under\" d=\"M%.1f %.1fV%.1fL%.1f %.1fH%.1fV%.1fZ\"/>\n",
                    edges[0].from.x, frame->bottom, edges[0].from.y, edges[0].to.x, edges[0].to.y,
                    frame->right, frame->bottom);
    for (size_t i = count; i-- > 0;) {
        char classes[32];
        struct tim_spot from = edges[i].from;
        tim_spacing_add_line(&panel->spacing, from, edges[i].to);
        if (i == 1) {
            tim_svg_line(panel->out, "roof other", from, edges[0].to);
            from = edges[0].to;
        }
        snprintf(classes, sizeof classes, "roof %s", edges[i].classes);
        tim_svg_line(panel->out, classes, from, edges[i].to);
    }
}

/* A slope is labelled from its foot up and a peak from its right end: above it, else below it, and
 * between close neighbours in a gap of the line itself. */
static void label_edge(struct panel *panel, const struct edge *edge)
{
    static const double asides[] = { 9.5, -9.5, 0 };
    double angle = atan2(edge->to.y - edge->from.y, edge->to.x - edge->from.x);
    double length = hypot(edge->to.x - edge->from.x, edge->to.y - edge->from.y);
    double width = tim_text_width(edge->text, SMALL_SIZE), margin = width / 2 + 6;
    struct tim_spot unit = { cos(angle), sin(angle) };
    for (size_t attempt = 0; attempt < TIM_COUNT_OF(asides) * TRIES_ALONG_ROOF; attempt++) {
        double part = (double) (attempt % TRIES_ALONG_ROOF) / (TRIES_ALONG_ROOF - 1);
        double along = margin + fmax(length - 2 * margin, 0) * part;
        along = edge->is_level ? length - along : along;
        double aside = asides[attempt / TRIES_ALONG_ROOF];
        struct tim_spot middle = { edge->from.x + along * unit.x + aside * unit.y,
                                   edge->from.y + along * unit.y - aside * unit.x };
        if (!tim_spacing_fit_turned(&panel->spacing, middle, angle, width, SMALL_SIZE + 2,
                                    aside == 0))
            continue;
        struct tim_spot half = { unit.x * (width / 2 + 2), unit.y * (width / 2 + 2) };
        if (aside == 0)
            tim_svg_line(panel->out, "backing",
                         (struct tim_spot){ middle.x - half.x, middle.y - half.y },
                         (struct tim_spot){ middle.x + half.x, middle.y + half.y });
        char classes[48];
        snprintf(classes, sizeof classes, "small middle legend %s", edge->classes);
        tim_svg_text(panel->out, classes,
                     (struct tim_spot){ middle.x - 4 * unit.y, middle.y + 4 * unit.x }, angle,
                     edge->text);
        return;
    }
}

static const char *class_of(const struct tim_point_of_region *point)
{
    return point->fraction > 1 ? "above" : point->is_memory_bound ? "memory" : "compute";
}

static void write_tooltip(const struct panel *panel, const struct tim_point_of_region *point)
{
    const struct tim_roofline *roofline = panel->roofline;
    const struct tim_roofline_type *type = roofline->type;
    char text[TIM_SHORT_TEXT_SIZE];
    tim_svg_shorten(text, tim_point_label(roofline, point)->text, LABEL_SIZE, WIDEST_TOOLTIP);
    tim_emit_text(panel->out, "<title>");
    tim_emit_xml_text(panel->out, text, strlen(text));
    snprintf(text, sizeof text, ": %s at %s %s/%s, %s of the %s roof",
             tim_words_rate(point->operations / point->seconds, type->operation_unit).text,
             tim_words_intensity(point).text, type->operation_unit, type->traffic_unit,
             tim_words_fraction(point).text, tim_words_bound(roofline, point));
    tim_emit_xml_text(panel->out, text, strlen(text));
    tim_emit_text(panel->out, "</title>");
}

/* A triangle on the edge points to where no axis reaches: no operations, or no bytes. */
static void write_marker(const struct panel *panel, const struct tim_point_of_region *point)
{
    struct tim_spot spot = spot_of(panel, point, point->operations / point->seconds);
    tim_emit_format(panel->out, "<g class=\"point %s\" data-point=\"%td\">", class_of(point),
                    point - panel->roofline->points.items);
    write_tooltip(panel, point);
    int side = point->bytes > 0 ? -1 : 1;
    if (point->bytes > 0 && point->operations > 0)
        tim_emit_format(panel->out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%.1f\"/></g>\n", spot.x,
                        spot.y, RADIUS);
    else
        tim_emit_format(panel->out, "<path d=\"M%.1f %.1fl%d -7v14z\"/></g>\n", spot.x + 6 * side,
                        spot.y, -12 * side);
}

static void label_point(struct panel *panel, const struct tim_point_of_region *point,
                        bool has_details)
{
    char name[TIM_SHORT_TEXT_SIZE], details[160];
    tim_svg_shorten(name, tim_point_label(panel->roofline, point)->text, LABEL_SIZE, WIDEST_LABEL);
    if (point->fraction > 1 || point->remarks & 1U << TIM_REMARK_PLAIN_STORES)
        snprintf(details, sizeof details, "%s", tim_words_distance(point).text);
    else
        snprintf(details, sizeof details, "%s of the roof", tim_words_fraction(point).text);
    has_details |= point->fraction > 1;
    double width = fmax(tim_text_width(name, LABEL_SIZE),
                        has_details ? tim_text_width(details, SMALL_SIZE) : 0);
    struct tim_spot spot = spot_of(panel, point, point->operations / point->seconds);
    struct tim_box box;
    enum tim_fit fit =
        tim_spacing_fit_near(&panel->spacing, spot, width + 4, has_details ? 31 : 17, &box);
    if (fit == TIM_FITS_NOWHERE)
        return;
    if (fit == TIM_FITS_OVER_LINES)
        write_box(panel, "card veil", box);
    struct tim_spot nearest = tim_box_nearest(box, spot);
    if (hypot(nearest.x - spot.x, nearest.y - spot.y) > LEADER_FROM) {
        tim_svg_line(panel->out, "leader", spot, nearest);
        tim_spacing_add_line(&panel->spacing, spot, nearest);
    }
    /* The font may be narrower than we allowed for, so the text keeps to the point's side. */
    int side = box.right <= spot.x ? 2 : box.left < spot.x;
    static const char *const names[] = { "name", "name middle", "name end" };
    static const char *const smalls[] = { "small detail", "small detail middle",
                                          "small detail end" };
    double x = box.left + 2 + side * width / 2;
    tim_svg_text(panel->out, names[side], (struct tim_spot){ x, box.top + 13 }, 0, name);
    if (has_details)
        tim_svg_text(panel->out, smalls[side], (struct tim_spot){ x, box.top + 27 }, 0, details);
}

static int compare_times(const void *first, const void *second)
{
    const struct tim_point_of_region *a = *(const struct tim_point_of_region *const *) first;
    const struct tim_point_of_region *b = *(const struct tim_point_of_region *const *) second;
    return a->seconds != b->seconds ? (a->seconds < b->seconds ? 1 : -1) : (a > b) - (a < b);
}

static void choose_points(struct panel *panel, uint32_t team, double cutoff)
{
    for (size_t i = 0; i < panel->roofline->points.count; i++) {
        const struct tim_point_of_region *point = &panel->roofline->points.items[i];
        if (point->team != team || point->seconds < cutoff ||
            !TIM_ARRAY_RESERVE(panel->points, panel->points.count + 1))
            continue;
        panel->points.items[panel->points.count++] = point;
        struct tim_spot spot = spot_of(panel, point, point->operations / point->seconds);
        tim_spacing_add_point(&panel->spacing, spot, RADIUS);
    }
    if (panel->points.items)
        qsort(panel->points.items, panel->points.count, sizeof *panel->points.items, compare_times);
}

void tim_panel_write(const struct tim_roofline *roofline, uint32_t team, struct tim_axes axes,
                     struct tim_box area, double cutoff, struct tim_emitter *out)
{
    struct tim_box frame = { area.left + 66, area.top + 28, area.right - 14, area.bottom - 44 };
    struct panel panel = {
        roofline, &roofline->teams.items[team].roof, axes, frame, { .frame = frame }, .out = out
    };
    struct edge edges[TIM_LEVELS + TIM_PRECISIONS + 3] = { 0 };
    size_t edge_count = list_edges(&panel, edges);
    choose_points(&panel, team, cutoff);
    size_t labelled = TIM_MIN(panel.points.count, MOST_LABELS);

    tim_emit_text(out, "<g class=\"panel\">\n");
    write_axes(&panel, &roofline->teams.items[team]);
    write_edges(&panel, edges, edge_count);
    bool is_sparse = panel.points.count <= MOST_LABELS / 2;
    for (size_t i = 0; is_sparse && i < labelled; i++) {
        const struct tim_point_of_region *point = panel.points.items[i];
        struct tim_spot spot = spot_of(&panel, point, point->operations / point->seconds);
        struct tim_spot roof = spot_of(&panel, point, point->attainable);
        tim_svg_line(out, "gap", spot, roof);
        tim_spacing_add_line(&panel.spacing, spot, roof);
    }
    for (size_t i = 0; i < edge_count; i++)
        label_edge(&panel, &edges[i]);
    for (size_t i = 0; i < labelled; i++)
        label_point(&panel, panel.points.items[i], is_sparse);
    for (size_t i = panel.points.count; i-- > 0;)
        write_marker(&panel, panel.points.items[i]);
    tim_emit_text(out, "</g>\n");
    tim_spacing_free(&panel.spacing);
    TIM_ARRAY_FREE(panel.points);
}
