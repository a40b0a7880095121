#include "report/view.h"

#include <errno.h>

#include "base/number.h"
#include "profile/ranks.h"

/* Up to here a rank without rows has its element, so that the position in a list is the rank. */
#define MOST_EMPTY_PARTS 65536

static void survey_threads(struct tim_view *view)
{
    uint32_t highest = 0;
    view->has_workers = view->tree.profile->processes.count && view->process->threads > 1;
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

TIM_COLD int tim_view_open(struct tim_view *view, const struct tim_profile *profile,
                           const struct timemory_component *component, enum tim_grouping grouping,
                           struct tim_arena *arena)
{
    *view = (struct tim_view){
        .process = profile->processes.items,
        .ranks = tim_profile_rank_count(profile),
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

TIM_COLD void tim_view_show_ranks(struct tim_view *view)
{
    char digits[TIM_NUMBER_SIZE];
    view->rank_digits = (int) (tim_format_unsigned(digits, view->ranks - 1) - digits);
}

TIM_COLD void tim_view_write_parts(const struct tim_view *view, struct tim_emitter *out,
                                   void (*write)(const struct tim_view *part,
                                                 struct tim_emitter *out))
{
    const struct tim_profile *profile = view->tree.profile;
    if (!view->ranks_per_part)
        write(view, out);
    size_t next = 0;
    for (int64_t rank = 0; view->ranks_per_part && rank < view->ranks && !out->error;
         rank += view->ranks_per_part) {
        if (view->ranks > MOST_EMPTY_PARTS && next == profile->processes.count)
            break;
        if (view->ranks > MOST_EMPTY_PARTS)
            rank = TIM_MAX(rank, profile->processes.items[next].rank / view->ranks_per_part *
                                     view->ranks_per_part);
        struct tim_profile processes = tim_profile_part(profile, next, rank + view->ranks_per_part);
        struct tim_arena arena = { 0 };
        struct tim_view part;
        out->error = tim_view_open(
            &part, &processes, view->tree.component,
            view->tree.grouping == TIM_BY_THREAD ? TIM_BY_THREAD : TIM_MERGE_ALL, &arena);
        if (!out->error) {
            part.process = processes.processes.count ? part.process : view->process;
            part.first_rank = (uint32_t) rank;
            part.rank_digits = view->rank_digits;
            tim_emit_text(out, next || (rank && view->ranks <= MOST_EMPTY_PARTS) ? "," : "");
            write(&part, out);
            tim_view_close(&part);
        }
        tim_arena_free(&arena);
        next += processes.processes.count;
    }
}

void tim_view_close(struct tim_view *view)
{
    tim_tree_free(&view->tree);
}

static char *tag(char *out, uint32_t number, int digits)
{
    *out++ = '|';
    for (int place = digits - 1; place >= 0; place--, number /= 10)
        out[place] = (char) ('0' + number % 10);
    return out + digits;
}

char *tim_view_decorate(const struct tim_view *view, const struct tim_row *row, char *out)
{
    const struct tim_contributor *first = &view->tree.contributors.items[row->contributors];
    if (view->rank_digits)
        out = tag(out,
                  (uint32_t) TIM_MAX(view->tree.profile->processes.items[first->process].rank, 0),
                  view->rank_digits);
    if (view->thread_digits)
        out = first->thread == TIM_OTHER_THREADS ? stpcpy(out, "|other threads")
                                                 : tag(out, first->thread, view->thread_digits);
    out = mempcpy(out, ">>> ", 4);
    if (row->depth == 0)
        return out;
    size_t indent = 2 * (size_t) (TIM_MIN(row->depth, TIM_DEEPEST_INDENT) - 1);
    memset(out, ' ', indent);
    return mempcpy(out + indent, "|_", 2);
}

static void round_figures(const struct tim_tree *tree, uint32_t row, uint32_t value,
                          struct tim_figures *figures)
{
    tim_tree_figures(tree, row, value, figures);
    uint64_t laps = tree->rows.items[row].count;
    if (tree->component->values[value].rule != TIMEMORY_RULE_ELAPSED || laps == 0 ||
        !(figures->min >= 0 && figures->min <= figures->max && figures->max < 0x1p62))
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

static TIM_COLD void subtract_earlier(const struct tim_view *view, uint32_t row, uint32_t value,
                                      struct tim_figures *figures)
{
    struct tim_figures earlier;
    round_figures(view->earlier, view->earlier_rows[row], value, &earlier);
    __builtin_sub_overflow(figures->exact_total, earlier.exact_total, &figures->exact_total);
    figures->total -= earlier.total;
    figures->numerator -= earlier.numerator;
    figures->denominator -= earlier.denominator;
    figures->lap_sum -= earlier.lap_sum;
    figures->mean = figures->lap_sum / (double) TIM_MAX(view->tree.rows.items[row].count, 1);
    if (!view->earlier->rows.items[view->earlier_rows[row]].count)
        return;
    figures->min = TIM_MIN(earlier.min, figures->min);
    figures->max = TIM_MAX(earlier.max, figures->max);
}

void tim_view_figures(const struct tim_view *view, uint32_t row, uint32_t value,
                      struct tim_figures *figures)
{
    round_figures(&view->tree, row, value, figures);
    if (view->earlier)
        subtract_earlier(view, row, value, figures);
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
