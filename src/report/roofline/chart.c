/* The picture. Each team has roofs of its own, and so a panel of its own. */
#include <math.h>
#include <stdio.h>

#include "report/roofline/panel.h"
#include "report/roofline/words.h"

#define MOST_PANELS 4
#define MOST_POINTS 250
#define MARGIN 16.0
#define TITLE_HEIGHT 56.0
#define KEY_HEIGHT 30.0
#define WIDEST_SPAN 12.0 /* decades beyond the roofs; a region further off is on the edge */

struct theme {
    const char *card, *text, *faint, *line, *memory, *compute, *above;
};

static const struct theme light = { "#ffffff", "#1b2130", "#5e677a", "#dde1e9",
                                    "#2f5fd0", "#0b7f5f", "#c2500a" };
static const struct theme dark = { "#181c25", "#e6e9f0", "#98a1b3", "#303747",
                                   "#86a5ff", "#4fd1a5", "#ffab66" };

/* Inside a page these rules apply to all of it, hence the class in each. */
static const char shapes[] =
    ".roofline{font:13px system-ui,-apple-system,'Segoe UI',Roboto,'DejaVu Sans',sans-serif}\n"
    ".roofline .title{font-size:19px;font-weight:600}.roofline .strong{font-weight:600}\n"
    ".roofline .small{font-size:11.5px}\n"
    ".roofline .middle{text-anchor:middle}.roofline .end{text-anchor:end}\n"
    ".roofline .minor{opacity:.4}.roofline .frame{fill:none}.roofline .under{opacity:.06}\n"
    ".roofline .roof{stroke-width:2.5;stroke-linecap:round}.roofline .thin{stroke-width:1}\n"
    ".roofline .roof.other{stroke-width:1;stroke-dasharray:5 4}\n"
    ".roofline .gap{stroke-dasharray:1.5 3}.roofline .leader{stroke-width:.7}.roofline "
    ".veil{opacity:.8}\n"
    ".roofline .point{stroke-width:1.5}.roofline .backing{stroke-width:12}\n";

/* Colours are spelt out, because librsvg knows no variables. */
static void write_theme(struct tim_emitter *out, const char *scope, const struct theme *theme)
{
    const struct {
        const char *selector, *property, *colour;
    } rules[] = {
        { ".card", "fill", theme->card },
        { "text", "fill", theme->text },
        { ".small", "fill", theme->faint },
        { ".grid", "stroke", theme->line },
        { ".frame", "stroke", theme->line },
        { ".under", "fill", theme->memory },
        { ".other.roof", "stroke", theme->faint },
        { ".gap", "stroke", theme->faint },
        { ".leader", "stroke", theme->faint },
        { ".point", "stroke", theme->card },
        { ".backing", "stroke", theme->card },
        { ".memory", "fill", theme->memory },
        { ".memory.roof", "stroke", theme->memory },
        { ".compute", "fill", theme->compute },
        { ".compute.roof", "stroke", theme->compute },
        { ".above", "fill", theme->above },
    };
    for (size_t i = 0; i < TIM_COUNT_OF(rules); i++)
        tim_emit_format(out, "%s.roofline %s{%s:%s}\n", scope, rules[i].selector, rules[i].property,
                        rules[i].colour);
}

static void write_start(const struct tim_chart_style *style, struct tim_box all,
                        struct tim_emitter *out)
{
    tim_emit_format(
        out,
        "<svg%s class=\"roofline\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %.2f %.2f\" "
        "role=\"img\" aria-label=\"Roofline\">\n<style>\n%s",
        style->title ? " xmlns=\"http://www.w3.org/2000/svg\"" : "", style->width, style->height,
        all.right, all.bottom, shapes);
    write_theme(out, "", &light);
    tim_emit_text(out, style->title ? "@media (prefers-color-scheme:dark){\n" : "");
    write_theme(out, style->title ? "" : "[data-theme=dark] ", &dark);
    tim_emit_text(out, style->title ? "}\n</style>\n" : "</style>\n");
    if (style->title)
        tim_emit_format(out, "<rect class=\"card\" width=\"%.2f\" height=\"%.2f\"/>\n", all.right,
                        all.bottom);
}

static void write_title(const struct tim_roofline *roofline, const char *title, double width,
                        struct tim_emitter *out)
{
    char text[TIM_SHORT_TEXT_SIZE], facts[256];
    const char *machine = roofline->teams.items[0].roof.name;
    tim_svg_text(out, "title", (struct tim_spot){ MARGIN, 30 }, 0,
                 tim_svg_shorten(text, title, 22, width - 2 * MARGIN));
    snprintf(facts, sizeof facts, "Work %s%s%s%s", tim_words_source(roofline),
             *machine ? "; roofs of " : "", machine, roofline->is_incomplete ? "; incomplete" : "");
    tim_svg_text(out, "small", (struct tim_spot){ MARGIN, 48 }, 0,
                 tim_svg_shorten(text, facts, 11.5, width - 2 * MARGIN));
}

static void write_key(size_t left_out, struct tim_box all, struct tim_emitter *out)
{
    static const char *const entries[][2] = { { "memory", "memory-bound" },
                                              { "compute", "compute-bound" },
                                              { "above", "above the roof" } };
    struct tim_spot spot = { MARGIN, all.bottom - 13 };
    for (size_t i = 0; i < TIM_COUNT_OF(entries); i++) {
        tim_emit_format(out, "<circle class=\"%s\" cx=\"%.1f\" cy=\"%.1f\" r=\"4.5\"/>\n",
                        entries[i][0], spot.x + 5, spot.y - 4);
        tim_svg_text(out, "small", (struct tim_spot){ spot.x + 15, spot.y }, 0, entries[i][1]);
        spot.x += tim_text_width(entries[i][1], 11.5) + 30;
    }
    char text[64];
    snprintf(text, sizeof text, "%zu more in the table", left_out);
    if (left_out > 0)
        tim_svg_text(out, "small", spot, 0, text);
}

/* Those with the longest regions. */
static bool has_panel(const struct tim_roofline *roofline, uint32_t team)
{
    const struct tim_team *teams = roofline->teams.items;
    size_t ahead = 0;
    for (uint32_t i = 0; i < roofline->teams.count; i++)
        ahead += teams[i].seconds > teams[team].seconds ||
                 (teams[i].seconds == teams[team].seconds && i < team);
    return ahead < MOST_PANELS;
}

static void include(struct tim_axes *axes, double intensity, double rate)
{
    if (intensity > 0 && isfinite(intensity)) {
        axes->left = fmin(axes->left, log10(intensity));
        axes->right = fmax(axes->right, log10(intensity));
    }
    if (rate > 0) {
        axes->bottom = fmin(axes->bottom, log10(rate));
        axes->top = fmax(axes->top, log10(rate));
    }
}

static void include_roofs(struct tim_axes *axes, const struct tim_roof *roof)
{
    for (int precision = 0; precision < TIM_PRECISIONS; precision++)
        for (int level = 0; level < TIM_LEVELS; level++)
            include(axes, roof->peaks[precision] / roof->bandwidths[level], roof->peaks[precision]);
    for (int precision = 0; precision < TIM_PRECISIONS; precision++)
        include(axes, roof->peaks[precision] / roof->plain_stores, roof->peaks[precision]);
}

/* The margins leave room for the roofs' labels. Returns how many regions are left out. */
static size_t find_axes(const struct tim_roofline *roofline, double cutoff, struct tim_axes *axes)
{
    *axes = (struct tim_axes){ INFINITY, -INFINITY, INFINITY, -INFINITY };
    for (uint32_t team = 0; team < roofline->teams.count; team++)
        if (has_panel(roofline, team))
            include_roofs(axes, &roofline->teams.items[team].roof);
    struct tim_axes roofs = *axes;
    size_t left_out = 0;
    for (size_t i = 0; i < roofline->points.count; i++) {
        const struct tim_point_of_region *point = &roofline->points.items[i];
        if (point->seconds >= cutoff && has_panel(roofline, point->team))
            include(axes, point->operations / point->bytes, point->operations / point->seconds);
        else
            left_out++;
    }
    axes->left = fmax(fmin(axes->left - 0.5, roofs.left - 1.2), roofs.left - WIDEST_SPAN);
    axes->right = fmin(fmax(axes->right + 0.5, roofs.right + 0.9), roofs.right + WIDEST_SPAN);
    axes->bottom = fmax(fmin(axes->bottom - 0.5, roofs.bottom - 1.8), roofs.bottom - WIDEST_SPAN);
    axes->top = fmin(axes->top, roofs.top + WIDEST_SPAN);
    axes->top += 0.1 * (axes->top - axes->bottom);
    return left_out;
}

void tim_roofline_write_svg(const struct tim_roofline *roofline,
                            const struct tim_chart_style *style, struct tim_emitter *out)
{
    struct tim_box all = { 0, 0, style->width / style->scale, style->height / style->scale };
    write_start(style, all, out);
    if (style->title)
        write_title(roofline, style->title, all.right, out);
    struct tim_axes axes;
    double cutoff = tim_roofline_cutoff(roofline, MOST_POINTS);
    write_key(find_axes(roofline, cutoff, &axes), all, out);

    int columns = roofline->teams.count > 1 ? 2 : 1, rows = roofline->teams.count > 2 ? 2 : 1;
    double top = style->title ? TITLE_HEIGHT : 0;
    double width = (all.right - MARGIN) / columns, height = (all.bottom - top - KEY_HEIGHT) / rows;
    for (uint32_t team = 0, drawn = 0; team < roofline->teams.count; team++) {
        if (!has_panel(roofline, team))
            continue;
        uint32_t column = drawn % 2, row = drawn / 2;
        struct tim_spot corner = { MARGIN / 2 + column * width, top + row * height };
        tim_panel_write(roofline, team, axes,
                        (struct tim_box){ corner.x, corner.y, corner.x + width, corner.y + height },
                        cutoff, out);
        drawn++;
    }
    tim_emit_text(out, "</svg>\n");
}
