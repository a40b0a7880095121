/* The largest rows in each interval. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "base/json.h"
#include "report/formats/change.h"
#include "report/formats/html_parts.h"

static void write_history(struct tim_emitter *out, const struct tim_page_metric *metric,
                          const struct tim_interval_figures *series, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        tim_emit_text(out, i ? "," : "{\"count\":[");
        tim_json_unsigned(out, series[i].count);
    }
    for (size_t i = 0; i < count; i++) {
        tim_emit_text(out, i ? "," : "],\"sum\":[");
        tim_page_write_amount(out, metric, series[i].figures.total);
    }
    for (size_t i = 0; i < count; i++) {
        tim_emit_text(out, i ? "," : "],\"mean\":[");
        tim_page_write_amount(out, metric, series[i].count ? series[i].figures.mean : NAN);
    }
    tim_emit_char(out, ']');
    struct tim_change change;
    if (tim_find_change(series, count, &change)) {
        tim_emit_text(out, ",\"change\":{\"edge\":");
        tim_json_unsigned(out, change.edge);
        tim_emit_text(out, ",\"before\":");
        tim_page_write_amount(out, metric, change.before);
        tim_emit_text(out, ",\"after\":");
        tim_page_write_amount(out, metric, change.after);
        tim_emit_char(out, '}');
    }
    tim_emit_char(out, '}');
}

int tim_page_write_histories(struct tim_emitter *out, const struct tim_page_metric *metric)
{
    size_t count = metric->tree->profile->timeline.count;
    if (count == 0)
        return 0;
    struct tim_interval_figures *series = calloc(count, sizeof *series);
    if (!series)
        return -ENOMEM;
    tim_emit_text(out, ",\n\"histories\":[");
    for (size_t i = 0; i < metric->largest_count; i++) {
        tim_emit_text(out, i ? ",\n" : "\n");
        uint32_t row = metric->rows.items[metric->largest[i]];
        if (tim_tree_series(metric->tree, row, metric->value, series))
            write_history(out, metric, series, count);
        else
            tim_emit_text(out, "null");
    }
    tim_emit_char(out, ']');
    free(series);
    return 0;
}
