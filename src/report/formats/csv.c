/* RFC 4180, with the figures and units of the JSON form. */
#include "base/json.h"
#include "base/merge_rule.h"
#include "profile/imbalance.h"
#include "report/formats/entries.h"
#include "report/formats/owners.h"
#include "report/formats/path.h"
#include "report/formats/scaling.h"
#include "report/plain_text.h"
#include "settings/units.h"

/* A spreadsheet would run a cell that starts so, even after spaces or inside quotes. */
static void open_text(struct tim_emitter *out, const char *text)
{
    text += strspn(text, " ");
    tim_emit_text(out, *text && strchr("=+-@", *text) ? "\"'" : "\"");
}

static void continue_text(struct tim_emitter *out, const char *text)
{
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        tim_emit_plain(out, text, (size_t) (quote - text));
        tim_emit_text(out, "\"\"");
    }
    tim_emit_plain(out, text, strlen(text));
}

static void write_text(struct tim_emitter *out, const char *text)
{
    tim_emit_char(out, ',');
    open_text(out, text);
    continue_text(out, text);
    tim_emit_char(out, '"');
}

static void write_count(struct tim_emitter *out, uint64_t count)
{
    tim_emit_char(out, ',');
    tim_json_unsigned(out, count);
}

static void write_real(struct tim_emitter *out, double number)
{
    tim_emit_char(out, ',');
    if (isfinite(number))
        tim_json_real(out, number);
}

static void write_place(struct tim_emitter *out, const struct tim_path *path)
{
    open_text(out, path->labels.items[0]->text);
    for (size_t depth = 0; depth < path->labels.count; depth++) {
        tim_emit_bytes(out, "/", depth > 0);
        continue_text(out, path->labels.items[depth]->text);
    }
    tim_emit_char(out, '"');
    write_text(out, path->labels.items[path->labels.count - 1]->text);
    write_count(out, path->labels.count - 1);
}

static void write_owner(struct tim_emitter *out, const struct tim_tree *tree, uint32_t row,
                        bool has_ranks)
{
    struct tim_owner owner = tim_row_owner(tree, row);
    if (has_ranks)
        write_count(out, tim_row_rank(tree, row));
    if (tree->grouping >= TIM_BY_PROCESS)
        write_count(out, (uint32_t) owner.pid);
    if (tree->grouping == TIM_BY_THREAD)
        write_count(out, owner.thread);
}

static void write_figures(struct tim_emitter *out, const struct tim_tree *tree, uint32_t index,
                          uint32_t value, double unit)
{
    const struct tim_row *row = &tree->rows.items[index];
    struct tim_figures figures;
    tim_tree_figures(tree, index, value, &figures);
    if (row->is_unknown)
        write_real(out, NAN);
    else
        write_count(out, row->count);
    write_count(out, row->open);
    write_real(out, figures.open_at_least / unit);
    write_count(out, row->is_partial);
    const struct timemory_value *described = &tree->component->values[value];
    if (unit == 1 && tim_has_whole_total(described) && !isnan(figures.total)) {
        tim_emit_char(out, ',');
        tim_json_whole(out, figures.exact_total, described->type == TIMEMORY_TYPE_UNSIGNED);
    } else {
        write_real(out, figures.total / unit);
    }
    write_real(out, figures.self / unit);
    const double laps[] = { figures.mean,
                            figures.min,
                            figures.max,
                            figures.stddev,
                            tim_tree_percentile(tree, index, value, 0.5),
                            tim_tree_percentile(tree, index, value, 0.9),
                            tim_tree_percentile(tree, index, value, 0.99) };
    for (size_t i = 0; i < TIM_COUNT_OF(laps); i++)
        write_real(out, row->count ? laps[i] / unit : NAN);
    if (isnan(figures.slowest))
        write_real(out, NAN);
    else
        write_count(out, figures.threads);
    write_real(out, figures.slowest / unit);

    const struct tim_imbalance *ranks = tim_tree_imbalance(tree, index, value);
    if (ranks && ranks->ranks) {
        write_count(out, ranks->ranks);
        write_real(out, ranks->min / unit);
        write_real(out, ranks->sum / ranks->ranks / unit);
        write_real(out, ranks->max / unit);
        write_count(out, (uint32_t) ranks->slowest_rank);
    } else if (ranks) {
        tim_emit_text(out, ",,,,,");
    }
}

static void write_entry(struct tim_emitter *out, const struct tim_entry *entry)
{
    write_place(out, entry->path);
    write_owner(out, entry->tree, entry->row, entry->has_ranks);
    write_text(out, entry->tree->component->name);
    write_text(out, entry->value_name ? entry->value_name : "");
    write_text(out, entry->display->unit);
    write_figures(out, entry->tree, entry->row, entry->value, entry->display->unit_size);
    tim_emit_text(out, "\r\n");
}

static int write_csv(const struct tim_report *report, struct tim_emitter *out)
{
    static const char *const owners[] = { [TIM_MERGE_ALL] = "",
                                          [TIM_BY_RANK] = "",
                                          [TIM_BY_PROCESS] = "pid,",
                                          [TIM_BY_THREAD] = "pid,thread," };

    tim_emit_text(out, "path,region,depth,");
    tim_emit_text(out, tim_rows_have_ranks(report->profile, report->grouping) ? "rank," : "");
    tim_emit_text(out, owners[report->grouping]);
    tim_emit_text(out, "component,value,unit,count,open,open_at_least,partial,sum,self,mean,min,"
                       "max,stddev,p50,p90,p99,threads,slowest");
    tim_emit_text(out, report->compares_ranks
                           ? ",ranks,rank_min,rank_mean,rank_max,slowest_rank\r\n"
                           : "\r\n");
    return tim_write_entries(report, out, write_entry);
}

static int write_scaling(const struct tim_scaling *scaling, struct tim_emitter *out)
{
    struct tim_display display;
    tim_default_display_of(scaling->value, &display);
    tim_emit_text(out, "path,region,depth,component,unit,size,runs,total,speedup,efficiency\r\n");
    struct tim_path path = { 0 };
    for (uint32_t row = 0; (row = tim_path_next(&path, &scaling->joined.tree, row, out));) {
        for (size_t size = 0; size < scaling->sizes.count; size++) {
            struct tim_scaling_point point = tim_scaling_at(scaling, row, size);
            write_place(out, &path);
            write_text(out, scaling->metric);
            write_text(out, display.unit);
            write_real(out, scaling->sizes.items[size].workers);
            write_count(out, scaling->sizes.items[size].runs);
            write_real(out, point.total / display.unit_size);
            write_real(out, point.speed_up);
            write_real(out, point.efficiency);
            tim_emit_text(out, "\r\n");
        }
    }
    return 0;
}

const struct tim_format tim_format_csv = {
    .name = "csv",
    .summary = "Every figure of every row, for spreadsheets and data frames",
    .options = TIM_TAKES_ALL & ~TIM_TAKES_LINES,
    .write = write_csv,
    .write_scaling = write_scaling,
};
