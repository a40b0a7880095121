#include <math.h>
#include <stdio.h>

#include "report/plain_text.h"
#include "report/roofline/panel.h"

#define ELLIPSIS "…"

void tim_svg_text(struct tim_emitter *out, const char *classes, struct tim_spot spot, double angle,
                  const char *text)
{
    tim_emit_format(out, "<text class=\"%s\" x=\"%.1f\" y=\"%.1f\"", classes, spot.x, spot.y);
    if (angle != 0)
        tim_emit_format(out, " transform=\"rotate(%.2f %.1f %.1f)\"", angle * 180 / M_PI, spot.x,
                        spot.y);
    tim_emit_char(out, '>');
    tim_emit_xml_text(out, text, strlen(text));
    tim_emit_text(out, "</text>\n");
}

void tim_svg_line(struct tim_emitter *out, const char *classes, struct tim_spot from,
                  struct tim_spot to)
{
    tim_emit_format(out, "<path class=\"%s\" d=\"M%.1f %.1fL%.1f %.1f\"/>\n", classes, from.x,
                    from.y, to.x, to.y);
}

const char *tim_svg_shorten(char cut[TIM_SHORT_TEXT_SIZE], const char *text, double font_size,
                            double width)
{
    size_t size = strlen(text);
    size_t most = (TIM_SHORT_TEXT_SIZE - sizeof ELLIPSIS) / TIM_PLAIN_CHARACTER_SIZE;
    size_t length = tim_plain_length(text, size, most + 1);
    for (size_t kept = TIM_MIN(length, most);; kept--) {
        stpcpy(tim_plain_copy(cut, text, size, kept), kept < length ? ELLIPSIS : "");
        if (kept == 0 || tim_text_width(cut, font_size) <= width)
            return cut;
    }
}
