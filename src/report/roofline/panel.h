/* One plot of the chart: the roofs of one team, and its regions. */
#ifndef TIM_REPORT_ROOFLINE_PANEL_H
#define TIM_REPORT_ROOFLINE_PANEL_H

#include "report/roofline/roofline.h"
#include "report/roofline/spacing.h"

/* Decimal logarithms, of the intensity and of the rate. All panels share them. */
struct tim_axes {
    double left, right, bottom, top;
};

/* `area` includes the title and the axes' labels. Regions shorter than `cutoff` are left out. */
void tim_panel_write(const struct tim_roofline *roofline, uint32_t team, struct tim_axes axes,
                     struct tim_box area, double cutoff, struct tim_emitter *out);

/* svg.c. A whole element. `classes` may choose its anchor. */
void tim_svg_text(struct tim_emitter *out, const char *classes, struct tim_spot spot, double angle,
                  const char *text);
void tim_svg_line(struct tim_emitter *out, const char *classes, struct tim_spot from,
                  struct tim_spot to);

#define TIM_SHORT_TEXT_SIZE 1024
/* Users' text, made printable and cut to fit. Returns `cut`. */
const char *tim_svg_shorten(char cut[TIM_SHORT_TEXT_SIZE], const char *text, double font_size,
                            double width);

#endif
