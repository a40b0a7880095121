/* The stable form for scripts, a row to a line. Keys may be added; none may change its meaning. */
#include "base/json.h"
#include "base/merge_rule.h"

#include <math.h>
#include <string.h>

#include "profile/imbalance.h"
#include "profile/ranks.h"
#include "profile/trace.h"
#include "report/formats/entries.h"
#include "report/formats/format.h"
#include "report/formats/history.h"
#include "report/formats/members.h"
#include "report/formats/metric.h"
#include "report/formats/overhead.h"
#include "report/formats/owners.h"
#include "report/formats/path.h"
#include "report/formats/samples.h"
#include "report/formats/scaling.h"
#include "report/formats/unfinished.h"
#include "settings/units.h"

#define FORMAT_VERSION "1"

struct writer {
    struct tim_emitter *out;
    bool has_rows;
};

static void write_owner(struct tim_emitter *out, const struct tim_tree *tree, uint32_t row,
                        bool has_ranks)
{
    struct tim_owner owner = tim_row_owner(tree, row);
    if (has_ranks)
        tim_member_count(out, "rank", tim_row_rank(tree, row));
    if (tree->grouping == TIM_BY_PROCESS || tree->grouping == TIM_BY_THREAD)
        tim_member_count(out, "pid", (uint32_t) owner.pid);
    if (tree->grouping == TIM_BY_THREAD) {
        tim_member_count(out, "thread", owner.thread);
        if (owner.thread == TIM_OTHER_THREADS)
            tim_member_text(out, "thread_name", "other threads");
    }
}

static void write_figures(struct tim_emitter *out, const struct tim_tree *tree, uint32_t index,
                          uint32_t value, double unit_size)
{
    const struct tim_row *row = &tree->rows.items[index];
    uint32_t rule = tree->component->values[value].rule;
    struct tim_figures figures;
    tim_tree_figures(tree, index, value, &figures);

    if (row->is_unknown)
        tim_member_real(out, "count", NAN);
    else
        tim_member_count(out, "count", row->count);
    if (row->is_partial)
        tim_emit_text(out, ", \"partial\": true");
    if (row->is_switched_off)
        tim_emit_text(out, ", \"switched_off\": true");
    tim_member_count(out, "open", row->open);
    if (row->open && rule == TIMEMORY_RULE_ELAPSED)
        tim_member_real(out, "open_at_least", figures.open_at_least / unit_size);
    tim_member_key(out, "sum");
    const struct timemory_value *described = &tree->component->values[value];
    if (unit_size == 1 && tim_has_whole_total(described) && rule != TIMEMORY_RULE_ELAPSED &&
        !isnan(figures.total))
        tim_json_whole(out, figures.exact_total, described->type == TIMEMORY_TYPE_UNSIGNED);
    else
        tim_json_real(out, figures.total / unit_size);
    tim_member_real(out, "self", figures.self / unit_size);

    /* Without a finished lap, these all become null. */
    double lap_unit = row->count ? unit_size : NAN;
    tim_member_real(out, "mean", figures.mean / lap_unit);
    tim_member_real(out, "min", figures.min / lap_unit);
    tim_member_real(out, "max", figures.max / lap_unit);
    tim_member_real(out, "stddev", figures.stddev / lap_unit);
    tim_member_real(out, "p50", tim_tree_percentile(tree, index, value, 0.5) / lap_unit);
    tim_member_real(out, "p90", tim_tree_percentile(tree, index, value, 0.9) / lap_unit);
    tim_member_real(out, "p99", tim_tree_percentile(tree, index, value, 0.99) / lap_unit);

    if (isnan(figures.slowest) && !isnan(figures.total))
        tim_member_real(out, "threads", NAN);
    else
        tim_member_count(out, "threads", figures.threads);
    tim_member_real(out, "slowest", figures.slowest / unit_size);

    const struct tim_imbalance *ranks = tim_tree_imbalance(tree, index, value);
    if (ranks && ranks->ranks) {
        tim_emit_text(out, ", \"ranks\": {\"count\": ");
        tim_json_unsigned(out, ranks->ranks);
        tim_member_real(out, "min", ranks->min / unit_size);
        tim_member_real(out, "mean", ranks->sum / ranks->ranks / unit_size);
        tim_member_real(out, "max", ranks->max / unit_size);
        tim_member_count(out, "slowest_rank", (uint32_t) ranks->slowest_rank);
        tim_emit_char(out, '}');
    }
}

static void write_entry(struct tim_emitter *out, const struct tim_entry *entry)
{
    tim_emit_text(out, entry->is_first ? "\n  {" : ",\n  {");
    tim_json_path(out, entry->path);
    write_owner(out, entry->tree, entry->row, entry->has_ranks);
    tim_member_text(out, "component", entry->tree->component->name);
    if (entry->value_name)
        tim_member_text(out, "value", entry->value_name);
    tim_member_text(out, "unit", entry->display->unit);
    write_figures(out, entry->tree, entry->row, entry->value, entry->display->unit_size);
    tim_json_series(out, entry->tree, entry->row, entry->value, entry->display->unit_size);
    tim_emit_char(out, '}');
}

static void write_outcome(struct tim_emitter *out, const struct tim_outcome *outcome)
{
    tim_emit_text(out, "{\"run\": ");
    tim_json_string(out, outcome->run);
    tim_member_text(out, "command", outcome->command);
    tim_member_text(out, "label", outcome->label);
    tim_member_real(out, "delay", (double) outcome->delay_ns / 1e9);
    if (outcome->ending != TIM_ENDING_UNKNOWN) {
        if (outcome->ending >= TIM_ENDING_DETACHED)
            tim_member_text(out, "attached_until",
                            outcome->ending == TIM_ENDING_DETACHED ? "detached" : "ended");
        else
            tim_member_count(out, outcome->ending == TIM_ENDING_EXIT ? "exit_status" : "signal",
                             (uint32_t) outcome->code);
        tim_member_real(out, "elapsed", (double) outcome->elapsed_ns / 1e9);
        tim_member_real(out, "user", (double) outcome->user_ns / 1e9);
        tim_member_real(out, "system", (double) outcome->system_ns / 1e9);
        tim_member_real(out, "peak_rss", (double) outcome->peak_bytes / 1e6);
    }
    tim_emit_char(out, '}');
}

static void write_outcomes(struct tim_emitter *out, const struct tim_profile *profile)
{
    for (size_t i = 0; i < profile->outcomes.count; i++) {
        tim_emit_text(out, i == 0 ? ",\n \"programs\": [\n  " : ",\n  ");
        write_outcome(out, profile->outcomes.items[i]);
    }
    if (profile->outcomes.count > 0)
        tim_emit_char(out, ']');
}

static void write_unnamed_file(const struct tim_code_file *file, void *context)
{
    struct writer *writer = context;
    tim_emit_text(writer->out, writer->has_rows ? ",\n  " : ",\n \"unnamed_files\": [\n  ");
    writer->has_rows = true;
    tim_emit_text(writer->out, "{\"path\": ");
    tim_json_string(writer->out, file->record->path);
    tim_member_text(writer->out, "problem", file->problem);
    tim_emit_char(writer->out, '}');
}

static int write_unnamed_files(struct tim_emitter *out, const struct tim_profile *profile)
{
    struct writer writer = { .out = out };
    int result = tim_each_unnamed_file(profile, write_unnamed_file, &writer);
    if (writer.has_rows)
        tim_emit_char(out, ']');
    return result;
}

static int write_lines_of(struct writer *writer, const struct tim_profile *profile,
                          const struct timemory_component *component)
{
    struct tim_emitter *out = writer->out;
    struct tim_display display;
    tim_default_display_of(&component->values[0], &display);
    struct tim_hotspots hot;
    struct tim_source_lines lines = { 0 };
    int result = tim_hotspots_find(&hot, profile, component, true);
    if (result == 0)
        result = tim_source_lines_read(&lines, profile, hot.spots.items, hot.spots.count);
    for (size_t i = 0; result == 0 && i < hot.spots.count; i++) {
        const struct tim_hotspot *spot = &hot.spots.items[i];
        tim_emit_text(out, writer->has_rows ? ",\n  {\"function\": " : "\n  {\"function\": ");
        writer->has_rows = true;
        tim_json_string(out, spot->place.function->text);
        if (spot->place.file) {
            tim_member_text(out, "file", spot->place.file->text);
            tim_member_count(out, "line", spot->place.line);
        }
        tim_member_text(out, "component", component->name);
        tim_member_text(out, "unit", display.unit);
        tim_member_real(out, "self", spot->self / display.unit_size);
        tim_member_real(out, "percent", 100 * spot->self / hot.total);
        if (lines.texts[i])
            tim_member_text(out, "text", lines.texts[i]);
        tim_emit_char(out, '}');
    }
    tim_arena_free(&lines.arena);
    TIM_ARRAY_FREE(hot.spots);
    return result;
}

static int write_lines(struct tim_emitter *out, const struct tim_profile *profile)
{
    struct writer writer = { .out = out };
    int result = 0;
    tim_emit_text(out, ",\n \"lines\": [");
    for (size_t i = 0; i < profile->components.count && result == 0; i++)
        if (tim_component_is_sampled(profile->components.items[i]))
            result = write_lines_of(&writer, profile, profile->components.items[i]);
    tim_emit_char(out, ']');
    return result;
}

static int write_json(const struct tim_report *report, struct tim_emitter *out)
{
    tim_emit_text(out, "{\"format\": " FORMAT_VERSION);
    tim_member_key(out, "complete");
    tim_json_bool(out, tim_report_is_complete(report));
    tim_member_count(out, "processes", tim_profile_process_count(report->profile));
    if (tim_profile_rank_count(report->profile) > 1)
        tim_member_count(out, "ranks", tim_profile_rank_count(report->profile));
    if (report->shape.outline)
        tim_member_text(out, "view",
                        report->shape.outline == TIM_OUTLINE_FLAT ? "flat" : "callers");
    int result = tim_overhead_json(out, report->profile);
    struct tim_trace_totals trace = tim_trace_totals(report->profile);
    if (trace.is_traced) {
        tim_emit_text(out, ", \"trace\": {\"events\": ");
        tim_json_unsigned(out, trace.kept);
        tim_member_count(out, "dropped", trace.dropped);
        tim_emit_char(out, '}');
    }
    write_outcomes(out, report->profile);
    if (result == 0)
        result = tim_unfinished_json(out, report->profile);
    if (result == 0)
        result = write_unnamed_files(out, report->profile);
    if (result == 0 && report->lines)
        result = write_lines(out, report->profile);
    if (result < 0)
        return result;
    tim_json_timeline(out, &report->profile->timeline);
    tim_emit_text(out, ",\n \"rows\": [");
    result = tim_write_entries(report, out, write_entry);
    tim_emit_text(out, "]}\n");
    return result;
}

const struct tim_format tim_format_json = {
    .name = "json",
    .summary = "Every figure of every row, in a stable form for scripts",
    .options = TIM_TAKES_ALL,
    .write = write_json,
    .write_scaling = tim_json_scaling,
};
