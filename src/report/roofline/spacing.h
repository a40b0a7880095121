/* Finds room for the labels of a chart. Units are those of its layout, and y grows downwards. */
#ifndef TIM_REPORT_ROOFLINE_SPACING_H
#define TIM_REPORT_ROOFLINE_SPACING_H

#include "base/arena.h"

struct tim_spot {
    double x, y;
};

struct tim_box {
    double left, top, right, bottom;
};

/* Zero it, and set the frame. Without memory, labels may only come to overlap. */
struct tim_spacing {
    struct tim_box frame;
    TIM_ARRAY(struct tim_box) texts;
    TIM_ARRAY(struct tim_box) points;
    TIM_ARRAY(struct tim_box) lines; /* which a label may cover, if it must */
};

/* In the widest of the usual sans-serif fonts, since we cannot know which will draw it. */
double tim_text_width(const char *text, double font_size);

struct tim_spot tim_box_nearest(struct tim_box box, struct tim_spot spot);

enum tim_fit {
    TIM_FITS_NOWHERE,
    TIM_FITS_OVER_LINES,
    TIM_FITS,
};

void tim_spacing_add_point(struct tim_spacing *spacing, struct tim_spot spot, double radius);
void tim_spacing_add_line(struct tim_spacing *spacing, struct tim_spot from, struct tim_spot to);
/* Both take the room that they find. This one for a level label, with no text between it and
 * `spot`. */
enum tim_fit tim_spacing_fit_near(struct tim_spacing *spacing, struct tim_spot spot, double width,
                                  double height, struct tim_box *found);
/* For a label that is centred on `middle`, and turned by `angle` radians. */
bool tim_spacing_fit_turned(struct tim_spacing *spacing, struct tim_spot middle, double angle,
                            double width, double height, bool may_cover_lines);
void tim_spacing_free(struct tim_spacing *spacing);

#endif
