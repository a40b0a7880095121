/* Which columns a table has, and what their cells say. */
#include <math.h>

#include "profile/imbalance.h"
#include "report/formats/metric.h"
#include "report/formats/owners.h"
#include "report/formats/text_table_parts.h"

#define SHARE_WITH_OVERHANG 1.05
#define NOTABLE_PERCENT 20
#define SLIGHT_PERCENT 1

static const char slowest_thread[] = "slowest thread";
static const char all_threads[] = "sum over N threads";
static const char one_lap[] = "per lap";

static const struct column all_columns[] = {
    { RANK, ANY, "rank", NULL, 0 },
    { PID, ANY, "pid", NULL, 0 },
    { THREAD, ANY, "thread", NULL, 0 },
    { COUNT, ANY, "count", NULL, 1 },
    { SLOWEST, AMOUNT, "total", NULL, 0 },
    { SELF, AMOUNT, "self", NULL, 3 },
    { SHARE, AMOUNT, "share", NULL, 2 },
    { SLOWEST, THREADED, "total", slowest_thread, 0 },
    { SHARE, THREADED, "share", slowest_thread, 0 },
    { THREADS, THREADED, "N", all_threads, 3 },
    { SUM, THREADED, "total", all_threads, 3 },
    { SELF, THREADED, "self", all_threads, 3 },
    { SUM, RATIO, "overall", NULL, 0 },
    { SELF, RATIO, "self", NULL, 3 },
    { MIN, LEVEL, "min", NULL, 3 },
    { MEAN, LEVEL, "mean", NULL, 2 },
    { MAX, LEVEL, "max", NULL, 0 },
    { SUM, TALLY, "total", NULL, 0 },
    { MIN, INSTANT, "first", NULL, 0 },
    { MAX, INSTANT, "last", NULL, 3 },
    { SUM, SAMPLED, "total", NULL, 0 },
    { SHARE, SAMPLED, "share", NULL, 2 },
    { SELF, SAMPLED, "self", NULL, 1 },
    { P50, ANY & ~INSTANT, "median", one_lap, 4 },
    { P99, ANY & ~INSTANT, "p99", one_lap, 5 },
    { RANKS, OVER_RANKS, "ranks", NULL, 1 },
    { RANK_MIN, OVER_RANKS, "min", NULL, 3 },
    { RANK_MEAN, OVER_RANKS, "mean", NULL, 0 },
    { RANK_MAX, OVER_RANKS, "max", NULL, 0 },
    { TOP_RANK, OVER_RANKS, "on rank", NULL, 2 },
    { EXCESS, OVER_RANKS, "over mean", NULL, 4 },
};
_Static_assert(TIM_COUNT_OF(all_columns) <= MOST_SLOTS, "every column needs a slot");

static const struct timemory_value *value_of(const struct table *table)
{
    return &table->tree->component->values[table->value];
}

static bool is_elapsed(const struct table *table)
{
    return value_of(table)->rule == TIMEMORY_RULE_ELAPSED;
}

static enum kind classify(const struct table *table)
{
    static const enum kind kinds[] = {
        [TIM_METRIC_AMOUNT] = AMOUNT, [TIM_METRIC_SAMPLED] = SAMPLED,
        [TIM_METRIC_TALLY] = TALLY,   [TIM_METRIC_RATIO] = RATIO,
        [TIM_METRIC_LEVEL] = LEVEL,   [TIM_METRIC_INSTANT] = INSTANT,
    };

    enum kind kind = kinds[tim_metric_kind(table->tree->component, table->value)];
    for (uint32_t row = 0; kind == AMOUNT && (row = tim_tree_next(table->tree, row));)
        if (tim_table_figures(table, row).threads > 1)
            kind = THREADED;
    return kind;
}

struct tim_figures tim_table_figures(const struct table *table, uint32_t index)
{
    struct tim_figures figures = { 0 };
    if (!table->sheet)
        tim_tree_figures(table->tree, index, table->value, &figures);
    return figures;
}

static bool applies(const struct table *table, const struct column *column)
{
    enum tim_grouping grouping = table->tree->grouping;
    switch (column->figure) {
    case RANK:
        return grouping == TIM_BY_RANK;
    case PID:
        return grouping == TIM_BY_PROCESS ||
               (grouping == TIM_BY_THREAD && table->tree->profile->processes.count > 1);
    case THREAD:
        return grouping == TIM_BY_THREAD;
    default:
        return column->kinds & table->kind;
    }
}

void tim_table_choose_columns(struct table *table)
{
    table->whole = tim_metric_whole(table->tree, table->value);
    if (table->kind != OVER_RANKS)
        table->kind = classify(table);
    for (size_t i = 0; i < TIM_COUNT_OF(all_columns); i++)
        if (applies(table, &all_columns[i]))
            table->slots[table->slot_count++].column = &all_columns[i];
}

static struct cell word_cell(const char *word)
{
    struct cell cell = { .text.unit = "" };
    memcpy(cell.text.number, word, strlen(word));
    return cell;
}

static struct cell id_cell(int64_t id)
{
    struct cell cell = { .text.unit = "" };
    *tim_format_signed(cell.text.number, id) = '\0';
    return cell;
}

static struct cell amount_cell(const struct table *table, bool known, double raw, bool at_least)
{
    if (!known || isnan(raw))
        return word_cell("-");
    return (struct cell){ tim_readable_amount(value_of(table), raw), .at_least = at_least };
}

static struct cell share_cell(double percent)
{
    return (struct cell){ tim_readable_percent(percent),
                          .style = percent >= NOTABLE_PERCENT ? TIM_STYLE_NOTABLE
                                   : percent < SLIGHT_PERCENT ? TIM_STYLE_FAINT
                                                              : TIM_STYLE_NONE };
}

/* Laps that began long before a span are no share of it. */
static bool outlasts_span(const struct table *table, const struct tim_figures *figures)
{
    return table->tree->profile->timeline.is_narrowed && is_elapsed(table) &&
           figures->slowest > SHARE_WITH_OVERHANG * table->whole;
}

static struct cell rank_cell(const struct table *table, const struct tim_imbalance *ranks,
                             enum figure figure)
{
    double mean = ranks->ranks ? ranks->sum / ranks->ranks : 0;
    if (!ranks->ranks || (figure == EXCESS && (ranks->ranks < 2 || mean <= 0)))
        return word_cell("-");
    switch (figure) {
    case RANKS:
        return (struct cell){ .text = tim_readable_count(ranks->ranks) };
    case TOP_RANK:
        return id_cell(ranks->slowest_rank);
    case EXCESS:
        return (struct cell){ .text =
                                  tim_readable_percent(TIM_MAX(100 * (ranks->max / mean - 1), 0)) };
    default:
        return amount_cell(table, true,
                           figure == RANK_MIN   ? ranks->min
                           : figure == RANK_MAX ? ranks->max
                                                : mean,
                           false);
    }
}

struct cell tim_table_cell(const struct table *table, uint32_t index,
                           const struct tim_figures *figures, enum figure figure)
{
    if (table->sheet) {
        struct tim_sheet_cell cell = table->sheet->cell(table->sheet->context, index, figure);
        return (struct cell){ cell.text, .style = cell.style };
    }
    if (table->kind == OVER_RANKS)
        return rank_cell(table, tim_tree_imbalance(table->tree, index, table->value), figure);
    const struct tim_row *row = &table->tree->rows.items[index];
    struct tim_owner owner = tim_row_owner(table->tree, index);
    bool lapped = row->count > 0;
    bool running = row->open > 0 && is_elapsed(table);
    bool known = lapped || running;
    double part = table->kind == THREADED || (table->kind == AMOUNT && !isnan(figures->slowest))
                      ? figures->slowest
                      : figures->total;
    switch (figure) {
    case RANK:
        return id_cell(owner.rank);
    case PID:
        return id_cell(owner.pid);
    case THREAD:
        return owner.thread == TIM_OTHER_THREADS ? word_cell("others") : id_cell(owner.thread);
    case COUNT:
        return row->is_unknown ? word_cell("-")
                               : (struct cell){ .text = tim_readable_count(row->count) };
    case THREADS:
        return (struct cell){ .text = tim_readable_count(figures->threads) };
    case SHARE:
        if (!known || table->whole <= 0 || !(part >= 0) || outlasts_span(table, figures))
            return word_cell("-");
        return share_cell(100 * part / table->whole);
    case SLOWEST:
        return amount_cell(table, known, part, running);
    case SUM:
        return amount_cell(table, known, figures->total + figures->open_at_least, running);
    case SELF:
        if (table->kind == SAMPLED && figures->self == 0)
            return word_cell(""); /* most rows are only callers */
        return amount_cell(table, known, figures->self, running);
    case MIN:
        return amount_cell(table, lapped, figures->min, false);
    case MEAN:
        return amount_cell(table, lapped, figures->mean, false);
    case MAX:
        return amount_cell(table, lapped, figures->max, false);
    default:
        return amount_cell(
            table, lapped,
            tim_tree_percentile(table->tree, index, table->value, figure == P50 ? 0.5 : 0.99),
            false);
    }
}
