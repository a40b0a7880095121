#include "report/roofline/spacing.h"

#include <math.h>
#include <string.h>

#include "base/utf8.h"
#include "os/compiler.h"

#define STEP 4.0 /* slanted things are chains of boxes this far apart */
#define NEAREST 9.0
#define RING_GAP 11.0
#define RINGS 14
#define RINGS_OFF_LINES 7
#define FIRST_WIDE_LETTER 0x1100

double tim_text_width(const char *text, double font_size)
{
    double ems = 0;
    for (size_t at = 0, size = strlen(text); at < size;) {
        uint32_t code = 0;
        size_t length = tim_utf8_decode(text + at, size - at, &code);
        ems += length == 0 || code >= FIRST_WIDE_LETTER ? 1.1
               : length > 1                             ? 0.8
               : strchr("mwMW%@", text[at])             ? 1.0
               : strchr(" .,:;'|!ijlI", text[at])       ? 0.33
               : strchr("frt/()[]-", text[at])          ? 0.42
               : strchr("<>=+#&~^", text[at])           ? 0.84
               : code >= 'A' && code <= 'Z'             ? 0.75
                                                        : 0.64;
        at += TIM_MAX(length, 1);
    }
    return ems * font_size;
}

static struct tim_box around(struct tim_spot middle, double width, double height)
{
    return (struct tim_box){ middle.x - width / 2, middle.y - height / 2, middle.x + width / 2,
                             middle.y + height / 2 };
}

static bool meets_any(struct tim_box box, const struct tim_box *others, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (box.left < others[i].right && others[i].left < box.right &&
            box.top < others[i].bottom && others[i].top < box.bottom)
            return true;
    return false;
}

static bool is_free(const struct tim_spacing *spacing, struct tim_box box, bool may_cover_lines)
{
    const struct tim_box *frame = &spacing->frame;
    return box.left >= frame->left && box.right <= frame->right && box.top >= frame->top &&
           box.bottom <= frame->bottom &&
           !meets_any(box, spacing->texts.items, spacing->texts.count) &&
           !meets_any(box, spacing->points.items, spacing->points.count) &&
           (may_cover_lines || !meets_any(box, spacing->lines.items, spacing->lines.count));
}

static void take(struct tim_spacing *spacing, struct tim_box box)
{
    struct tim_box *added = TIM_ARRAY_APPEND(spacing->texts);
    if (added)
        *added = box;
}

static int steps_between(struct tim_spot from, struct tim_spot to)
{
    return (int) (hypot(to.x - from.x, to.y - from.y) / STEP) + 1;
}

static struct tim_box step_along(struct tim_spot from, struct tim_spot to, int step, int steps)
{
    return around((struct tim_spot){ from.x + (to.x - from.x) * step / steps,
                                     from.y + (to.y - from.y) * step / steps },
                  1, 1);
}

void tim_spacing_add_line(struct tim_spacing *spacing, struct tim_spot from, struct tim_spot to)
{
    int steps = steps_between(from, to);
    for (int i = 0; i <= steps; i++) {
        struct tim_box *added = TIM_ARRAY_APPEND(spacing->lines);
        if (added)
            *added = step_along(from, to, i, steps);
    }
}

void tim_spacing_add_point(struct tim_spacing *spacing, struct tim_spot spot, double radius)
{
    struct tim_box *added = TIM_ARRAY_APPEND(spacing->points);
    if (added)
        *added = around(spot, 2 * radius, 2 * radius);
}

struct tim_spot tim_box_nearest(struct tim_box box, struct tim_spot spot)
{
    return (struct tim_spot){ fmin(fmax(spot.x, box.left), box.right),
                              fmin(fmax(spot.y, box.top), box.bottom) };
}

static bool crosses_text(const struct tim_spacing *spacing, struct tim_spot from,
                         struct tim_spot to)
{
    int steps = steps_between(from, to);
    for (int i = 0; i <= steps; i++)
        if (meets_any(step_along(from, to, i, steps), spacing->texts.items, spacing->texts.count))
            return true;
    return false;
}

/* A line that passes through another point seems to end there. */
static bool crosses_point(const struct tim_spacing *spacing, struct tim_spot from,
                          struct tim_spot to)
{
    int steps = steps_between(from, to);
    double length = hypot(to.x - from.x, to.y - from.y);
    for (int i = 0; i <= steps; i++)
        if (length * i / steps >= NEAREST &&
            meets_any(step_along(from, to, i, steps), spacing->points.items, spacing->points.count))
            return true;
    return false;
}

static bool fit_in_rings(struct tim_spacing *spacing, struct tim_spot spot, double width,
                         double height, bool may_cover_lines, struct tim_box *found)
{
    /* Roofs are above and to the left, so there is most room on the other sides. */
    static const struct tim_spot sides[] = { { 1, 0 },  { 1, 1 },   { 0, 1 },  { -1, 0 },
                                             { -1, 1 }, { 1, -1 },  { 0, -1 }, { -1, -1 },
                                             { 1, .4 }, { 1, -.4 }, { .4, 1 }, { -1, .4 } };
    const struct tim_box *frame = &spacing->frame;
    struct tim_box middles = { frame->left + width / 2 + 1, frame->top + height / 2 + 1,
                               frame->right - width / 2 - 1, frame->bottom - height / 2 - 1 };
    for (int ring = 0; ring < (may_cover_lines ? RINGS : RINGS_OFF_LINES); ring++) {
        for (const struct tim_spot *side = sides; side < sides + TIM_COUNT_OF(sides); side++) {
            double away = (NEAREST + ring * RING_GAP) / hypot(side->x, side->y);
            struct tim_spot middle = { spot.x + side->x * (away + width / 2),
                                       spot.y + side->y * (away + height / 2) };
            *found = around(tim_box_nearest(middles, middle), width, height);
            struct tim_spot end = tim_box_nearest(*found, spot);
            if (is_free(spacing, *found, may_cover_lines) && !crosses_text(spacing, spot, end) &&
                (may_cover_lines || !crosses_point(spacing, spot, end)))
                return true;
        }
    }
    return false;
}

enum tim_fit tim_spacing_fit_near(struct tim_spacing *spacing, struct tim_spot spot, double width,
                                  double height, struct tim_box *found)
{
    enum tim_fit fit = fit_in_rings(spacing, spot, width, height, false, found) ? TIM_FITS
                       : fit_in_rings(spacing, spot, width, height, true, found)
                           ? TIM_FITS_OVER_LINES
                           : TIM_FITS_NOWHERE;
    if (fit)
        take(spacing, *found);
    return fit;
}

bool tim_spacing_fit_turned(struct tim_spacing *spacing, struct tim_spot middle, double angle,
                            double width, double height, bool may_cover_lines)
{
    int steps = (int) (width / STEP) + 1;
    double side = height / (fabs(cos(angle)) + fabs(sin(angle)));
    for (int takes = 0; takes <= 1; takes++) {
        for (int i = 0; i <= steps; i++) {
            double along = (width - side) * ((double) i / steps - 0.5);
            struct tim_spot spot = { middle.x + along * cos(angle), middle.y + along * sin(angle) };
            if (takes)
                take(spacing, around(spot, height, height));
            else if (!is_free(spacing, around(spot, side, side), may_cover_lines))
                return false;
        }
    }
    return true;
}

void tim_spacing_free(struct tim_spacing *spacing)
{
    TIM_ARRAY_FREE(spacing->texts);
    TIM_ARRAY_FREE(spacing->points);
    TIM_ARRAY_FREE(spacing->lines);
}
