/* The laps of an interval are the difference of two marks. */
#include "profile/interval_history.h"

#include <float.h>
#include <math.h>

#include "base/merge_rule.h"
#include "profile/intervals.h"
#include "profile/upwards.h"

/* A deviation is given only if rounding cannot have changed its square by more than this. */
#define LARGEST_ERROR 0.001

struct tim_cell_history tim_history_of(const struct tim_process *process, uint32_t node,
                                       uint32_t number, const struct tim_cell *cell,
                                       uint64_t sequence, uint32_t cleared_at)
{
    return (struct tim_cell_history){
        .process = process,
        .series = tim_intervals_series(&process->image->intervals, node, number),
        .final = tim_mark_of(cell, sequence, cleared_at),
        .first = cell->first,
        .scale = 1,
        .type = TIMEMORY_TYPE_INTEGER,
        .cleared_at = cleared_at,
    };
}

bool tim_history_keep(struct tim_totals *totals, struct tim_column_total *column,
                      const struct tim_cell_history *history)
{
    struct tim_cell_history *kept = TIM_ARRAY_APPEND(totals->histories);
    if (!kept)
        return false;
    *kept = *history;
    kept->next = column->history;
    column->history = (uint32_t) totals->histories.count;
    return true;
}

/* NULL if it is unknown. */
static const struct tim_mark *mark_at(const struct tim_cell_history *history, int64_t time_ns)
{
    static const struct tim_mark no_laps;

    const struct tim_image_edge *edge;
    enum tim_moment moment = tim_process_moment(history->process, time_ns, &edge);
    if (moment == TIM_BEFORE_START || history->final.sequence < 2)
        return &no_laps;
    if (moment != TIM_AT_EDGE)
        return moment == TIM_AFTER_END ? &history->final : NULL;
    if (!history->series)
        return edge->is_whole ? &no_laps : NULL;
    if (edge->place >= history->series->count)
        return &no_laps;
    const struct tim_mark *mark = &history->series->marks[edge->place];
    int64_t length = history->process->image->intervals.length_ns;
    if (mark->sequence != 0 && mark->edge_number != tim_edge_number(time_ns, length))
        return NULL;
    if (mark->clearings < history->cleared_at || mark->sequence < 2)
        return &no_laps;
    return mark->sequence / 2 <= history->final.sequence / 2 ? mark : NULL;
}

static double deviations_between(const struct tim_cell_history *history,
                                 const struct tim_mark *before, const struct tim_mark *after,
                                 double laps, double sum)
{
    double drift = sum - laps * history->first;
    double deviations = after->squares - before->squares - drift * drift / laps;
    if (before->sequence == 0)
        return TIM_MAX(deviations, 0); /* as for a whole run */
    if (after->min == after->max)
        return 0;
    /* Each lap was rounded to the size of all that came before it. */
    double error = laps * DBL_EPSILON * after->squares;
    if (history->type == TIMEMORY_TYPE_REAL)
        error += 2 * fabs(drift) * DBL_EPSILON * (fabs(before->sum.real) + fabs(after->sum.real));
    return error <= deviations * LARGEST_ERROR ? deviations : NAN;
}

bool tim_history_laps(const struct tim_cell_history *history, const struct tim_timeline *timeline,
                      size_t from, size_t to, struct tim_column_total *laps)
{
    const struct tim_mark *before = mark_at(history, timeline->edges[from]);
    const struct tim_mark *after = mark_at(history, timeline->edges[to]);
    *laps = (struct tim_column_total){ 0 };
    if (!before || !after || after->sequence / 2 < before->sequence / 2)
        return false;
    laps->laps = after->sequence / 2 - before->sequence / 2;
    if (laps->laps == 0)
        return true;

    double sum = after->sum.real - before->sum.real;
    if (history->type != TIMEMORY_TYPE_REAL) {
        laps->exact_sum = after->sum.whole - before->sum.whole;
        sum =
            tim_number_to_real(history->type, (union timemory_number){ (int64_t) laps->exact_sum });
    }
    laps->sum = sum * history->scale;
    if (laps->laps == 1) {
        laps->min = laps->max = laps->sum;
        return true;
    }
    laps->min = laps->max = laps->deviations = NAN;
    if ((before->sequence | after->sequence) % 2 != 0)
        return true;
    /* An extreme is known if it is one of the run so far. */
    bool is_all = before->sequence == 0 || after->min == after->max;
    if (is_all || after->min < before->min)
        laps->min = after->min * history->scale;
    if (is_all || after->max > before->max)
        laps->max = after->max * history->scale;
    laps->deviations = deviations_between(history, before, after, (double) laps->laps, sum) *
                       history->scale * history->scale;
    return true;
}

/* The next row in pre-order whose laps `top` includes, or 0. */
static uint32_t next_included(const struct tim_tree *tree, uint32_t top, uint32_t row)
{
    if (!(tree->component->flags & TIM_SUMS_UPWARDS))
        return 0;
    const struct tim_row *rows = tree->rows.items;
    for (uint32_t next = rows[row].first_child;;) {
        while (next && !tim_upwards_parent(tree, next))
            next = rows[next].next_sibling;
        if (next || row == top)
            return next;
        next = rows[row].next_sibling;
        row = rows[row].parent;
    }
}

static bool add_histories(const struct tim_tree *tree, uint32_t top, uint32_t column,
                          size_t interval, struct tim_column_total *total)
{
    const struct tim_cell_history *histories = tree->totals->histories.items;
    for (uint32_t row = top; row; row = next_included(tree, top, row)) {
        for (uint32_t i = tim_row_total(tree->totals, row)->columns[column].history; i;
             i = histories[i - 1].next) {
            struct tim_column_total laps;
            if (!tim_history_laps(&histories[i - 1], &tree->profile->timeline, interval,
                                  interval + 1, &laps))
                return false;
            tim_column_add_laps(total, &laps);
        }
    }
    return true;
}

bool tim_tree_series(const struct tim_tree *tree, uint32_t row, uint32_t value,
                     struct tim_interval_figures *series)
{
    static const struct tim_row_total no_threads;

    uint32_t count = tree->component->values[value].rule == TIMEMORY_RULE_RATIO ? 3 : 1;
    for (size_t interval = 0; interval < tree->profile->timeline.count; interval++) {
        struct tim_column_total columns[3] = { 0 };
        for (uint32_t i = 0; i < count; i++)
            if (!add_histories(tree, row, tree->totals->first_column[value] + i, interval,
                               &columns[i]))
                return false;
        series[interval].count = columns[0].laps;
        tim_column_figures(tree->component, value, &no_threads, columns, &series[interval].figures);
    }
    return true;
}
