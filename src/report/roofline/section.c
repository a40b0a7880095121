/* The roofline in the HTML report. formats/page/roofline.js ties it to the selected region. */
#include "report/roofline/words.h"

#define MOST_ROWS 250

void tim_roofline_write_section(const struct tim_roofline *roofline, struct tim_emitter *out,
                                struct tim_emitter *json)
{
    tim_emit_text(out,
                  "<section id=\"roofline\" class=\"card\" aria-labelledby=\"roofline-title\">\n"
                  "<div class=\"bar\"><h2 id=\"roofline-title\">Roofline</h2>"
                  "<span class=\"note\">Work ");
    tim_emit_text(out, tim_words_source(roofline));
    tim_emit_text(out, "</span></div>\n");
    struct tim_chart_style style = { NULL, 1200, roofline->teams.count > 2 ? 860 : 500, 1 };
    tim_roofline_write_svg(roofline, &style, out);
    tim_roofline_write_html_table(roofline, out, MOST_ROWS);

    tim_emit_text(out, "<script type=\"application/json\">");
    double cutoff = tim_roofline_cutoff(roofline, MOST_ROWS);
    for (size_t i = 0; i < roofline->points.count; i++) {
        tim_emit_char(json, i ? ',' : '[');
        if (roofline->points.items[i].seconds >= cutoff)
            tim_roofline_write_path(roofline, roofline->points.items[i].row, json);
        else
            tim_emit_text(json, "[]");
    }
    tim_emit_char(json, ']');
    tim_emit_flush(json);
    tim_emit_text(out, "</script>\n</section>\n");
}
