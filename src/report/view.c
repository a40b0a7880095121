#include "report/view.h"

#include <errno.h>

#include "base/number.h"

static void survey_threads(struct tim_view *view)
{
    uint32_t highest = 0;
    view->has_workers = view->process->threads > 1;
    for (size_t i = 0; i < view->tree.contributors.count; i++) {
        uint32_t thread = view->tree.contributors.items[i].thread;
        view->has_workers |= thread != 0;
        if (thread != TIM_OTHER_THREADS)
            highest = TIM_MAX(highest, thread);
    }
    char digits[TIM_NUMBER_SIZE];
    if (view->tree.grouping == TIM_BY_THREAD)
        view->thread_digits = (int) (tim_format_unsigned(digits, highest) - digits);
}

int tim_view_open(struct tim_view *view, const struct tim_profile *profile,
                  const struct timemory_component *component, enum tim_grouping grouping,
                  struct tim_arena *arena)
{
    *view = (struct tim_view){
        .process = profile->processes.items,
        .arena = arena,
        .displays = tim_arena_allocate(arena, component->value_count * sizeof *view->displays),
        .figures = tim_arena_allocate(arena, component->value_count * sizeof *view->figures),
    };
    if (!view->displays || !view->figures)
        return -ENOMEM;
    for (uint32_t value = 0; value < component->value_count; value++)
        tim_display_of(&component->values[value], &view->displays[value]);
    int result = tim_tree_merge(&view->tree, profile, component, grouping, false);
    if (result < 0)
        return result;
    survey_threads(view);
    for (size_t row = 1; row < view->tree.rows.count; row++)
        view->deepest = TIM_MAX(view->deepest, view->tree.rows.items[row].depth);
    return 0;
}

void tim_view_close(struct tim_view *view)
{
    tim_tree_free(&view->tree);
}

static char *tag_thread(char *out, uint32_t thread, int digits)
{
    *out++ = '|';
    if (thread == TIM_OTHER_THREADS)
        return stpcpy(out, "other threads");
    for (int place = digits - 1; place >= 0; place--, thread /= 10)
        out[place] = (char) ('0' + thread % 10);
    return out + digits;
}

char *tim_view_decorate(const struct tim_view *view, const struct tim_row *row, char *out)
{
    if (view->thread_digits)
        out = tag_thread(out, tim_view_thread(view, row), view->thread_digits);
    out = mempcpy(out, ">>> ", 4);
    if (row->depth == 0)
        return out;
    size_t indent = 2 * (size_t) (TIM_MIN(row->depth, TIM_DEEPEST_INDENT) - 1);
    memset(out, ' ', indent);
    return mempcpy(out + indent, "|_", 2);
}

void tim_view_figures(const struct tim_view *view, uint32_t row, uint32_t value,
                      struct tim_figures *figures)
{
    tim_tree_figures(&view->tree, row, value, figures);
    uint64_t laps = view->tree.rows.items[row].count;
    if (view->tree.component->values[value].rule != TIMEMORY_RULE_ELAPSED || laps == 0 ||
        !(figures->min >= 0 && figures->max < 0x1p62))
        return;
    /* The figures must agree with the integer `value` beside them. The extremes are rounded
     * outwards, so that the mean stays between them. */
    double total = (double) figures->exact_total;
    double below_max = (double) (int64_t) figures->max;
    figures->total = figures->numerator = figures->lap_sum = total;
    figures->mean = total / (double) laps;
    figures->min = laps == 1 ? total : (double) (int64_t) figures->min;
    figures->max = laps == 1 ? total : below_max + (below_max < figures->max);
    figures->sum_of_squares = figures->variance * (double) (laps - 1) + total * figures->mean;
}

void tim_view_add_children(const struct tim_view *view, uint32_t row, uint32_t value,
                           struct tim_figures *sums)
{
    const struct tim_row *rows = view->tree.rows.items;
    *sums = (struct tim_figures){ 0 };
    if (view->tree.component->values[value].merge != TIMEMORY_MERGE_SUM)
        return; /* a child's extreme or mean is no part of its parent's */
    for (uint32_t child = rows[row].first_child; child; child = rows[child].next_sibling) {
        struct tim_figures figures;
        tim_view_figures(view, child, value, &figures);
        /* Instants add up to more than 63 bits. */
        __builtin_add_overflow(sums->exact_total, figures.exact_total, &sums->exact_total);
        sums->numerator += figures.numerator;
        sums->denominator += figures.denominator;
        sums->lap_sum += figures.lap_sum;
        sums->sum_of_squares += figures.sum_of_squares;
    }
}

char *tim_format_displayed(char *out, double number, const struct tim_display *display)
{
    return display->scientific ? tim_format_scientific(out, number, display->decimals)
                               : tim_format_fixed(out, number, display->decimals);
}
