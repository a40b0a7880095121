/* A metric's rows as columns, which are shorter than objects and quicker to parse. */
#include <errno.h>
#include <math.h>

#include "base/json.h"
#include "base/merge_rule.h"
#include "base/number.h"
#include "profile/imbalance.h"
#include "report/formats/html_parts.h"
#include "report/formats/metric.h"

#define LEAST_OF_SEVEN_DIGITS 1e6
#define SMALLEST_FIXED 1e-9
#define LARGEST_FIXED 1e18
#define MOST_BINS 40
#define RANGE_FOR_LOGARITHM 10
#define NARROWEST_BIN 0.035 /* of its value: the recorder's buckets are nearly that wide */

enum mark {
    PARTIAL = 1 << 0,
    SWITCHED_OFF = 1 << 1,
    HOLDS_FREES = 1 << 2,
    LOGARITHMIC_BINS = 1 << 3,
};

enum column {
    LEVEL,
    MARKS,
    COUNT,
    OPEN,
    THREADS,
    SUM,
    OPEN_AT_LEAST,
    SELF,
    SLOWEST,
    MEAN,
    MIN,
    MAX,
    STDDEV,
    P50,
    P90,
    P99,
    RANK_MIN,
    RANK_MEAN,
    RANK_MAX,
    RANKS,
    SLOWEST_RANK,
    COLUMN_COUNT,
};

static const struct {
    const char *key;
    bool is_amount;
    bool needs_laps;
    bool needs_ranks;
} columns[COLUMN_COUNT] = {
    [LEVEL] = { .key = "level" },
    [MARKS] = { .key = "marks" },
    [COUNT] = { .key = "count" },
    [OPEN] = { .key = "open" },
    [THREADS] = { .key = "threads" },
    [SUM] = { .key = "sum", .is_amount = true },
    [OPEN_AT_LEAST] = { .key = "openAtLeast", .is_amount = true },
    [SELF] = { .key = "self", .is_amount = true },
    [SLOWEST] = { .key = "slowest", .is_amount = true },
    [MEAN] = { .key = "mean", .is_amount = true, .needs_laps = true },
    [MIN] = { .key = "min", .is_amount = true, .needs_laps = true },
    [MAX] = { .key = "max", .is_amount = true, .needs_laps = true },
    [STDDEV] = { .key = "stddev", .is_amount = true, .needs_laps = true },
    [P50] = { .key = "p50", .is_amount = true, .needs_laps = true },
    [P90] = { .key = "p90", .is_amount = true, .needs_laps = true },
    [P99] = { .key = "p99", .is_amount = true, .needs_laps = true },
    [RANK_MIN] = { .key = "rankMin", .is_amount = true, .needs_ranks = true },
    [RANK_MEAN] = { .key = "rankMean", .is_amount = true, .needs_ranks = true },
    [RANK_MAX] = { .key = "rankMax", .is_amount = true, .needs_ranks = true },
    [RANKS] = { .key = "ranks", .needs_ranks = true },
    [SLOWEST_RANK] = { .key = "slowestRank", .needs_ranks = true },
};

static const struct timemory_value *value_of(const struct tim_page_metric *metric)
{
    return &metric->tree->component->values[metric->value];
}

static void write_number(struct tim_emitter *out, double number)
{
    double size = fabs(number);
    if (!(size < LARGEST_FIXED) || (size > 0 && size < SMALLEST_FIXED)) {
        tim_json_real(out, number);
    } else if (size >= LEAST_OF_SEVEN_DIGITS || size == (double) (uint64_t) size) {
        tim_json_signed(out, llround(number));
    } else {
        int decimals = 0;
        for (; size < LEAST_OF_SEVEN_DIGITS; decimals++)
            size *= 10;
        char *end = tim_format_fixed(tim_emit_room(out, TIM_NUMBER_SIZE), number, decimals);
        while (end[-1] == '0')
            end--;
        out->at = end - (end[-1] == '.');
    }
}

void tim_page_write_amount(struct tim_emitter *out, const struct tim_page_metric *metric,
                           double raw)
{
    const struct timemory_value *value = value_of(metric);
    write_number(out, value->quantity == TIMEMORY_QUANTITY_PLAIN ? raw / value->unit_size : raw);
}

static bool has_logarithmic_bins(const struct tim_figures *figures)
{
    return figures->min > 0 && figures->max >= RANGE_FOR_LOGARITHM * figures->min;
}

static unsigned marks_of(const struct tim_tree *tree, uint32_t index,
                         const struct tim_figures *figures)
{
    const struct tim_row *row = &tree->rows.items[index];
    return (row->is_partial ? PARTIAL : 0) | (row->is_switched_off ? SWITCHED_OFF : 0) |
           (tim_tree_row_holds_frees(tree, index) ? HOLDS_FREES : 0) |
           (has_logarithmic_bins(figures) ? LOGARITHMIC_BINS : 0);
}

static double rank_cell(const struct tim_imbalance *ranks, enum column column)
{
    return !ranks->ranks         ? NAN
           : column == RANK_MIN  ? ranks->min
           : column == RANK_MEAN ? ranks->sum / ranks->ranks
           : column == RANK_MAX  ? ranks->max
           : column == RANKS     ? (double) ranks->ranks
                                 : (double) ranks->slowest_rank;
}

static double cell(const struct tim_page_metric *metric, uint32_t index, enum column column)
{
    const struct tim_tree *tree = metric->tree;
    const struct tim_row *row = &tree->rows.items[index];
    if (columns[column].needs_laps && !row->count)
        return NAN;
    if (columns[column].needs_ranks)
        return rank_cell(tim_tree_imbalance(tree, index, metric->value), column);
    struct tim_figures figures;
    tim_tree_figures(tree, index, metric->value, &figures);
    switch (column) {
    case LEVEL:
        return row->depth + 1;
    case MARKS:
        return marks_of(tree, index, &figures);
    case COUNT:
        return row->is_unknown ? NAN : (double) row->count;
    case OPEN:
        return row->open;
    case THREADS:
        return isnan(figures.slowest) && !isnan(figures.total) ? NAN : (double) figures.threads;
    case SUM:
        return figures.total;
    case OPEN_AT_LEAST:
        return figures.open_at_least;
    case SELF:
        return figures.self;
    case SLOWEST:
        return figures.slowest;
    case MEAN:
        return figures.mean;
    case MIN:
        return figures.min;
    case MAX:
        return figures.max;
    case STDDEV:
        return figures.stddev;
    default:
        return tim_tree_percentile(tree, index, metric->value,
                                   column == P50   ? 0.5
                                   : column == P90 ? 0.9
                                                   : 0.99);
    }
}

/* Up to the root's cell. */
static void begin_column(struct tim_emitter *out, const char *key)
{
    tim_emit_text(out, ",\n\"");
    tim_emit_text(out, key);
    tim_emit_text(out, "\":[0");
}

static void write_column(struct tim_emitter *out, const struct tim_page_metric *metric,
                         enum column column)
{
    begin_column(out, columns[column].key);
    for (size_t place = 1; place < metric->rows.count; place++) {
        double number = cell(metric, metric->rows.items[place], column);
        tim_emit_char(out, ',');
        if (columns[column].is_amount)
            tim_page_write_amount(out, metric, number);
        else
            write_number(out, number);
    }
    tim_emit_char(out, ']');
}

/* 0 without memory. */
static uint32_t number_label(struct tim_page_labels *labels, const struct tim_label *label)
{
    if (!TIM_ARRAY_RESERVE(labels->numbers, label->note + 1) ||
        !TIM_ARRAY_RESERVE(labels->used, labels->used.count + 1))
        return 0;
    uint32_t *number = &labels->numbers.items[label->note];
    if (!*number) {
        labels->used.items[labels->used.count++] = label;
        *number = (uint32_t) labels->used.count;
    }
    return *number;
}

static int write_labels(struct tim_emitter *out, const struct tim_page_metric *metric,
                        struct tim_page_labels *labels)
{
    begin_column(out, "label");
    for (size_t place = 1; place < metric->rows.count; place++) {
        const struct tim_row *row = &metric->tree->rows.items[metric->rows.items[place]];
        uint32_t number = number_label(labels, row->label);
        if (!number)
            return -ENOMEM;
        tim_emit_char(out, ',');
        tim_json_unsigned(out, number);
    }
    tim_emit_char(out, ']');
    return 0;
}

/* No more than the laps can fill, or the chart would show gaps that are not in the data. */
static size_t count_bins(const struct tim_page_metric *metric, uint64_t laps,
                         const struct tim_figures *figures)
{
    double range = figures->max - figures->min;
    double bins = 2 + 2 * sqrt((double) laps);
    if (laps > MOST_BINS && !has_logarithmic_bins(figures))
        bins = fmin(bins, range / (NARROWEST_BIN * fmax(figures->max, -figures->min)));
    if (tim_has_whole_total(value_of(metric)))
        bins = fmin(bins, range + 1);
    return (size_t) fmax(fmin(bins, MOST_BINS), 1);
}

static void write_histogram(struct tim_emitter *out, const struct tim_page_metric *metric,
                            uint32_t row)
{
    struct tim_figures figures;
    tim_tree_figures(metric->tree, row, metric->value, &figures);
    uint64_t bins[MOST_BINS];
    size_t count = figures.max > figures.min
                       ? count_bins(metric, metric->tree->rows.items[row].count, &figures)
                       : 0;
    if (!count || !tim_tree_histogram(metric->tree, row, metric->value,
                                      has_logarithmic_bins(&figures) ? log : NULL, bins, count)) {
        tim_emit_text(out, ",0");
        return;
    }
    for (size_t i = 0; i < count; i++) {
        tim_emit_text(out, i ? "," : ",[");
        tim_json_unsigned(out, bins[i]);
    }
    tim_emit_char(out, ']');
}

static void write_histograms(struct tim_emitter *out, const struct tim_page_metric *metric)
{
    if (tim_metric_kind(metric->tree->component, metric->value) == TIM_METRIC_SAMPLED)
        return;
    begin_column(out, "bins");
    for (size_t place = 1; place < metric->rows.count; place++)
        write_histogram(out, metric, metric->rows.items[place]);
    tim_emit_char(out, ']');
}

static void write_description(struct tim_emitter *out, const struct tim_page_metric *metric)
{
    static const char *const kinds[] = {
        [TIM_METRIC_AMOUNT] = "amount", [TIM_METRIC_SAMPLED] = "sampled",
        [TIM_METRIC_TALLY] = "tally",   [TIM_METRIC_RATIO] = "ratio",
        [TIM_METRIC_LEVEL] = "level",   [TIM_METRIC_INSTANT] = "instant",
    };
    static const char *const quantities[] = {
        [TIMEMORY_QUANTITY_PLAIN] = "plain",      [TIMEMORY_QUANTITY_TIME] = "time",
        [TIMEMORY_QUANTITY_MEMORY] = "memory",    [TIMEMORY_QUANTITY_FRACTION] = "fraction",
        [TIMEMORY_QUANTITY_MEMORY_RATE] = "rate", [TIMEMORY_QUANTITY_INSTANT] = "instant",
    };

    const struct tim_tree *tree = metric->tree;
    const struct timemory_value *value = value_of(metric);
    tim_emit_text(out, "{\"kind\":");
    tim_json_string(out, kinds[tim_metric_kind(tree->component, metric->value)]);
    tim_emit_text(out, ",\"quantity\":");
    tim_json_string(out,
                    quantities[value->quantity < TIM_COUNT_OF(quantities) ? value->quantity : 0]);
    tim_emit_text(out, ",\"unit\":");
    tim_json_string(out, value->quantity == TIMEMORY_QUANTITY_PLAIN ? value->unit : "");
    tim_emit_text(out, ",\"description\":");
    tim_json_string(out, tree->component->description);
    tim_emit_text(out, ",\"isElapsed\":");
    tim_json_bool(out, value->rule == TIMEMORY_RULE_ELAPSED);
    tim_emit_text(out, ",\"isSpan\":");
    tim_json_bool(out, tree->profile->timeline.is_narrowed);
    tim_emit_text(out, ",\"hiddenRows\":");
    tim_json_unsigned(out, tree->hidden_rows);
    tim_emit_text(out, ",\"whole\":");
    tim_page_write_amount(out, metric, tim_metric_whole(tree, metric->value));
}

static void find_largest(struct tim_page_metric *metric)
{
    double sizes[TIM_PAGE_LARGEST_ROWS];
    size_t count = 0;
    for (uint32_t place = 1; place < metric->rows.count; place++) {
        double size =
            fmax(fabs(tim_metric_size(metric->tree, metric->rows.items[place], metric->value)), 0);
        if (count == TIM_PAGE_LARGEST_ROWS && size <= sizes[count - 1])
            continue;
        size_t slot = count < TIM_PAGE_LARGEST_ROWS ? count++ : count - 1;
        for (; slot > 0 && sizes[slot - 1] < size; slot--) {
            sizes[slot] = sizes[slot - 1];
            metric->largest[slot] = metric->largest[slot - 1];
        }
        sizes[slot] = size;
        metric->largest[slot] = place;
    }
    metric->largest_count = count;
}

static void write_largest(struct tim_emitter *out, const struct tim_page_metric *metric)
{
    tim_emit_text(out, ",\n\"largest\":[");
    for (size_t i = 0; i < metric->largest_count; i++) {
        tim_emit_bytes(out, ",", i > 0);
        tim_json_unsigned(out, metric->largest[i]);
    }
    tim_emit_char(out, ']');
}

int tim_page_write_metric(struct tim_emitter *out, const struct tim_tree *tree, uint32_t value,
                          struct tim_page_labels *labels)
{
    struct tim_page_metric metric = { .tree = tree, .value = value };
    if (!TIM_ARRAY_RESERVE(metric.rows, tree->rows.count) || !metric.rows.items)
        return -ENOMEM;
    uint32_t row = 0;
    do
        metric.rows.items[metric.rows.count++] = row;
    while ((row = tim_tree_next(tree, row)));
    find_largest(&metric);

    write_description(out, &metric);
    int result = write_labels(out, &metric, labels);
    for (enum column column = 0; column < COLUMN_COUNT && !out->error; column++)
        if (!columns[column].needs_ranks || tim_tree_imbalance(tree, 0, 0))
            write_column(out, &metric, column);
    write_histograms(out, &metric);
    write_largest(out, &metric);
    result = result < 0 ? result : tim_page_write_heat_maps(out, &metric);
    result = result < 0 ? result : tim_page_write_histories(out, &metric);
    tim_emit_char(out, '}');
    TIM_ARRAY_FREE(metric.rows);
    return result;
}
