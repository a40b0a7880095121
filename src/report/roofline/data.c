/* For scripts: the table, in seconds, operations and bytes. */
#include <errno.h>
#include <stdlib.h>

#include "base/json.h"
#include "report/formats/members.h"
#include "report/roofline/words.h"

void tim_roofline_write_path(const struct tim_roofline *roofline, uint32_t row,
                             struct tim_emitter *out)
{
    const struct tim_row *rows = roofline->paths.rows.items;
    size_t count = (size_t) rows[row].depth + 1;
    const char **labels = calloc(count, sizeof *labels);
    if (!labels) {
        out->error = -ENOMEM;
        return;
    }
    for (; row; row = rows[row].parent)
        labels[rows[row].depth] = rows[row].label->text;
    for (size_t i = 0; i < count; i++) {
        tim_emit_text(out, i ? ", " : "[");
        tim_json_string(out, labels[i]);
    }
    tim_emit_char(out, ']');
    free(labels);
}

static void write_region(const struct tim_roofline *roofline,
                         const struct tim_point_of_region *point, struct tim_emitter *out)
{
    tim_emit_text(out, "\n  {\"path\": ");
    tim_roofline_write_path(roofline, point->row, out);
    tim_member_count(out, "threads", point->threads);
    tim_member_count(out, "roof", point->team);
    tim_member_real(out, "elapsed", point->seconds);
    tim_member_real(out, "operations", point->operations);
    tim_member_real(out, "bytes", point->bytes);
    tim_member_real(out, "intensity", point->operations / point->bytes);
    tim_member_real(out, "rate", point->operations / point->seconds);
    tim_member_real(out, "bytes_per_second", point->bytes / point->seconds);
    tim_member_text(out, "bound", point->is_memory_bound ? "memory" : "compute");
    tim_member_real(out, "attainable", point->attainable);
    tim_member_real(out, "fraction", point->fraction);
    if (point->plain_fraction > 0)
        tim_member_real(out, "plain_fraction", point->plain_fraction);
    if (point->remarks & 1U << TIM_REMARK_CACHE)
        tim_member_text(out, "cache", tim_level_names[point->cache]);
    tim_emit_text(out, ", \"remarks\": [");
    for (int remark = 0, written = 0; remark < TIM_REMARKS; remark++) {
        if (point->remarks & 1U << remark) {
            tim_emit_text(out, written++ ? ", " : "");
            tim_json_string(out, tim_remark_texts[remark].key);
        }
    }
    tim_emit_text(out, "]}");
}

void tim_roofline_write_json(const struct tim_roofline *roofline, struct tim_emitter *out)
{
    tim_emit_text(out, "{\"format\": 1");
    tim_member_key(out, "complete");
    tim_json_bool(out, !roofline->is_incomplete && !roofline->has_untimed_work &&
                           !roofline->has_unmatched_regions);
    tim_member_text(out, "type", roofline->type->name);
    tim_member_text(out, "source", roofline->is_declared ? "declared" : "counters");
    tim_member_text(out, "timer", roofline->timer);
    tim_member_text(out, "precision", tim_precision_names[roofline->type->precision]);
    tim_member_text(out, "level", tim_level_names[tim_roofline_level(roofline)]);
    tim_emit_text(out, ",\n \"roofs\": [");
    for (size_t i = 0; i < roofline->teams.count; i++) {
        struct tim_team team = roofline->teams.items[i];
        team.roof.threads = team.threads;
        tim_emit_text(out, i ? ",\n  {" : "\n  {");
        tim_roof_write_rates(&team.roof, out);
        tim_member_count(out, "hosts", team.hosts);
        tim_member_text(out, "name", team.roof.name);
        tim_emit_char(out, '}');
    }
    tim_emit_text(out, "],\n \"regions\": [");
    for (size_t i = 0; i < roofline->points.count && !out->error; i++) {
        tim_emit_text(out, i ? "," : "");
        write_region(roofline, &roofline->points.items[i], out);
    }
    tim_emit_text(out, "]}\n");
}
