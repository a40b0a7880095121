#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "base/json.h"
#include "base/merge_rule.h"
#include "report/formats/history.h"
#include "report/formats/members.h"

static const struct {
    const char *key;
    size_t offset;
} lap_statistics[] = {
    { "mean", offsetof(struct tim_figures, mean) },
    { "min", offsetof(struct tim_figures, min) },
    { "max", offsetof(struct tim_figures, max) },
    { "stddev", offsetof(struct tim_figures, stddev) },
};

void tim_json_timeline(struct tim_emitter *out, const struct tim_timeline *timeline)
{
    if (timeline->count == 0)
        return;
    tim_emit_text(out, ",\n \"intervals\": {\"length\": ");
    tim_json_real(out, (double) timeline->length_ns / 1e9);
    tim_member_real(out, "start", (double) timeline->origin_ns / 1e9);
    for (size_t edge = 0; edge <= timeline->count; edge++) {
        tim_emit_text(out, edge ? ", " : ", \"edges\": [");
        tim_json_real(out, tim_edge_seconds(timeline, edge));
    }
    tim_emit_text(out, "]}");
}

static void write_sums(struct tim_emitter *out, const struct tim_interval_figures *series,
                       size_t count, const struct timemory_value *value, double unit_size)
{
    bool whole =
        unit_size == 1 && tim_has_whole_total(value) && value->rule != TIMEMORY_RULE_ELAPSED;
    for (size_t i = 0; i < count; i++) {
        const struct tim_figures *figures = &series[i].figures;
        tim_emit_text(out, i ? ", " : "], \"sum\": [");
        if (whole && !isnan(figures->total))
            tim_json_whole(out, figures->exact_total, value->type == TIMEMORY_TYPE_UNSIGNED);
        else
            tim_json_real(out, figures->total / unit_size);
    }
}

static void write_series(struct tim_emitter *out, const struct tim_interval_figures *series,
                         size_t count, const struct timemory_value *value, double unit_size)
{
    for (size_t i = 0; i < count; i++) {
        tim_emit_text(out, i ? ", " : "{\"count\": [");
        tim_json_unsigned(out, series[i].count);
    }
    write_sums(out, series, count, value, unit_size);
    for (size_t statistic = 0; statistic < TIM_COUNT_OF(lap_statistics); statistic++) {
        tim_emit_text(out, "], \"");
        tim_emit_text(out, lap_statistics[statistic].key);
        for (size_t i = 0; i < count; i++) {
            double figure;
            memcpy(&figure, (const char *) &series[i].figures + lap_statistics[statistic].offset,
                   sizeof figure);
            tim_emit_text(out, i ? ", " : "\": [");
            tim_json_real(out, series[i].count ? figure / unit_size : NAN);
        }
    }
    tim_emit_text(out, "]}");
}

void tim_json_series(struct tim_emitter *out, const struct tim_tree *tree, uint32_t row,
                     uint32_t value, double unit_size)
{
    size_t count = tree->profile->timeline.count;
    if (count == 0 || tree->unfolded)
        return;
    struct tim_interval_figures *series = malloc(count * sizeof *series);
    if (!series) {
        out->error = -ENOMEM;
        return;
    }
    tim_emit_text(out, ", \"series\": ");
    if (tim_tree_series(tree, row, value, series))
        write_series(out, series, count, &tree->component->values[value], unit_size);
    else
        tim_emit_text(out, "null");
    free(series);
}
