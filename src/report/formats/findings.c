#include "report/formats/findings.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "profile/imbalance.h"
#include "report/formats/metric.h"
#include "report/formats/overhead.h"
#include "report/formats/readable.h"
#include "report/plain_text.h"

#define NAME_LENGTH 48
#define MOST_HOT_SPOTS 3
#define LEAST_HOT_SHARE 0.05
#define LEAST_LOSS 0.02 /* of the elapsed time, to imbalance or to a tail */
#define LEAST_EXCESS 0.1
#define LEAST_TAIL_LAPS 20
#define LEAST_TAIL_RATIO 5
#define LEAST_LEFT_BYTES 1e5
#define LEAST_UNMEASURED 0.1
#define LEAST_OVERHEAD_PERCENT 2
#define SHORTEST_RUN_NS 1e7 /* in a shorter one, starting up is all that there is to find */
/* Inside a parent with more, its loss is the parent's; with less, it is the cause. */
#define SHARE_OF_PARENTS_LOSS 0.8

struct phrase {
    char text[NAME_LENGTH * TIM_PLAIN_CHARACTER_SIZE + 8];
};

static struct phrase name_of(const struct tim_label *label)
{
    struct phrase name = { "\"" };
    char *end = tim_plain_copy(name.text + 1, label->text, label->length, NAME_LENGTH);
    bool is_cut = tim_plain_length(label->text, label->length, NAME_LENGTH + 1) > NAME_LENGTH;
    stpcpy(end, is_cut ? "...\"" : "\"");
    return name;
}

static struct phrase amount_of(const struct tim_tree *tree, uint32_t value, double raw)
{
    struct tim_readable amount = tim_readable_amount(&tree->component->values[value], raw);
    struct phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%s %s", amount.number, amount.unit);
    return phrase;
}

static TIM_PRINTF(2) void add(struct tim_findings *findings, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (findings->count < TIM_MOST_FINDINGS)
        vsnprintf(findings->texts[findings->count++], TIM_FINDING_SIZE, format, arguments);
    va_end(arguments);
}

static struct tim_figures figures_of(const struct tim_tree *tree, uint32_t row, uint32_t value)
{
    struct tim_figures figures;
    tim_tree_figures(tree, row, value, &figures);
    return figures;
}

struct spot {
    const struct tim_label *label;
    double self;
};

static int find_self_time(struct tim_findings *findings, const struct tim_tree *tree)
{
    size_t count = tree->profile->labels.table.count + 1;
    struct spot *spots = calloc(count, sizeof *spots);
    if (!spots)
        return -ENOMEM;
    double whole = 0;
    for (uint32_t row = 1; row < tree->rows.count; row++) {
        const struct tim_label *label = tree->rows.items[row].label;
        double self = figures_of(tree, row, 0).self;
        spots[label->note] = (struct spot){ label, spots[label->note].self + self };
        whole += self;
    }
    char list[TIM_FINDING_SIZE - 64] = "";
    for (int place = 0; place < MOST_HOT_SPOTS && whole > 0; place++) {
        struct spot *hottest = spots;
        for (struct spot *spot = spots; spot < spots + count; spot++)
            hottest = spot->self > hottest->self ? spot : hottest;
        if (!hottest->label || (place > 0 && hottest->self < LEAST_HOT_SHARE * whole))
            break;
        snprintf(list + strlen(list), sizeof list - strlen(list), "%s%s (%s, %s)",
                 place ? ", " : "", name_of(hottest->label).text,
                 tim_readable_percent(100 * hottest->self / whole).number,
                 amount_of(tree, 0, hottest->self).text);
        hottest->self = 0;
    }
    if (*list)
        add(findings, "The most %s time is in %s.",
            tim_metric_kind(tree->component, 0) == TIM_METRIC_SAMPLED ? "sampled CPU" : "self",
            list);
    free(spots);
    return 0;
}

/* The row that loses most, or the child of it that explains this; 0 if none loses `least`. */
static uint32_t find_worst(const struct tim_tree *tree, uint32_t value, double least,
                           double (*loss_of)(const struct tim_tree *, uint32_t, uint32_t))
{
    uint32_t worst = 0;
    for (uint32_t row = 1; row < tree->rows.count; row++) {
        double loss = loss_of(tree, row, value);
        if (loss > least)
            worst = row, least = loss;
    }
    for (uint32_t row = worst ? tree->rows.items[worst].first_child : 0; row;) {
        bool explains = loss_of(tree, row, value) >= SHARE_OF_PARENTS_LOSS * least;
        worst = explains ? row : worst;
        row = explains ? tree->rows.items[row].first_child : tree->rows.items[row].next_sibling;
    }
    return worst;
}

static double excess(double most, double sum, uint32_t count)
{
    return count > 1 && most > (1 + LEAST_EXCESS) * sum / count ? most - sum / count : 0;
}

static double loss_to_ranks(const struct tim_tree *tree, uint32_t row, uint32_t value)
{
    const struct tim_imbalance *ranks = tim_tree_imbalance(tree, row, value);
    return ranks ? excess(ranks->max, ranks->sum, ranks->ranks) : 0;
}

static double loss_to_threads(const struct tim_tree *tree, uint32_t row, uint32_t value)
{
    struct tim_figures figures = figures_of(tree, row, value);
    return excess(figures.slowest, figures.total + figures.open_at_least, figures.threads);
}

static void find_imbalance(struct tim_findings *findings, const struct tim_tree *tree, double least)
{
    uint32_t row = find_worst(tree, 0, least, loss_to_ranks);
    if (row) {
        const struct tim_imbalance *ranks = tim_tree_imbalance(tree, row, 0);
        add(findings, "Imbalance in %s: rank %d took %s, and the mean of %s ranks is %s.",
            name_of(tree->rows.items[row].label).text, (int) ranks->slowest_rank,
            amount_of(tree, 0, ranks->max).text, tim_readable_count(ranks->ranks).number,
            amount_of(tree, 0, ranks->sum / ranks->ranks).text);
    } else if ((row = find_worst(tree, 0, least, loss_to_threads))) {
        struct tim_figures figures = figures_of(tree, row, 0);
        add(findings, "Imbalance in %s: the slowest of %s threads took %s, and their mean is %s.",
            name_of(tree->rows.items[row].label).text, tim_readable_count(figures.threads).number,
            amount_of(tree, 0, figures.slowest).text,
            amount_of(tree, 0, (figures.total + figures.open_at_least) / figures.threads).text);
    }
}

/* What a thread would gain if every lap took the median. */
static double loss_to_tail(const struct tim_tree *tree, uint32_t row, uint32_t value)
{
    uint64_t laps = tree->rows.items[row].count;
    if (laps < LEAST_TAIL_LAPS)
        return 0;
    struct tim_figures figures = figures_of(tree, row, value);
    double median = tim_tree_percentile(tree, row, value, 0.5);
    return figures.max >= LEAST_TAIL_RATIO * median && figures.mean > (1 + LEAST_EXCESS) * median
               ? (figures.total - median * (double) laps) / figures.threads
               : 0;
}

static void find_tail(struct tim_findings *findings, const struct tim_tree *tree, double least)
{
    uint32_t row = find_worst(tree, 0, least, loss_to_tail);
    if (row)
        add(findings, "A long tail in %s: the median lap is %s, but p99 is %s and the longest %s.",
            name_of(tree->rows.items[row].label).text,
            amount_of(tree, 0, tim_tree_percentile(tree, row, 0, 0.5)).text,
            amount_of(tree, 0, tim_tree_percentile(tree, row, 0, 0.99)).text,
            amount_of(tree, 0, figures_of(tree, row, 0).max).text);
}

/* The slowest thread of each outermost region covers at least what the main thread did. */
static void find_unmeasured(struct tim_findings *findings, const struct tim_tree *tree,
                            double elapsed_ns)
{
    double outside = elapsed_ns;
    for (uint32_t row = tree->rows.items[0].first_child; row;
         row = tree->rows.items[row].next_sibling)
        outside -= figures_of(tree, row, 0).slowest;
    if (outside >= LEAST_UNMEASURED * elapsed_ns)
        add(findings, "Not measured: at least %s (%s of the elapsed time) is outside every region.",
            amount_of(tree, 0, outside).text,
            tim_readable_percent(100 * outside / elapsed_ns).number);
}

static void find_overhead(struct tim_findings *findings, const struct tim_tree *tree)
{
    double percent = tim_overhead_percent(tree->profile);
    const struct tim_row *busiest = tree->rows.items;
    for (const struct tim_row *row = busiest; row < tree->rows.items + tree->rows.count; row++)
        busiest = row->count > busiest->count ? row : busiest;
    if (percent >= LEAST_OVERHEAD_PERCENT && busiest->label)
        add(findings, "Our overhead of about %s is in these times. %s has the most laps, %s.",
            tim_readable_percent(percent).number, name_of(busiest->label).text,
            tim_readable_count(busiest->count).number);
}

static int examine_time(struct tim_findings *findings, const struct tim_tree *tree)
{
    double elapsed_ns = tim_profile_elapsed_ns(tree->profile);
    int result = find_self_time(findings, tree);
    if (elapsed_ns < SHORTEST_RUN_NS)
        return result;
    find_imbalance(findings, tree, LEAST_LOSS * elapsed_ns);
    find_tail(findings, tree, LEAST_LOSS * elapsed_ns);
    if (!tree->profile->timeline.is_narrowed)
        find_unmeasured(findings, tree, elapsed_ns);
    find_overhead(findings, tree);
    return result;
}

static double left_by_region(const struct tim_tree *tree, uint32_t row, uint32_t value)
{
    return tim_row_is_whole_heap(tree, row) ? 0 : figures_of(tree, row, value).total;
}

static int examine_heap(struct tim_findings *findings, const struct tim_tree *tree)
{
    uint32_t left = 0;
    while (left < tree->component->value_count &&
           strcmp(tree->component->values[left].name, "left") != 0)
        left++;
    if (left == tree->component->value_count)
        return 0;
    char at_end[sizeof(struct phrase) + 32] = "";
    for (uint32_t row = 1; row < tree->rows.count; row++)
        if (tim_row_is_whole_heap(tree, row) &&
            figures_of(tree, row, left).total >= LEAST_LEFT_BYTES)
            snprintf(at_end, sizeof at_end, " %s was live at the end.",
                     amount_of(tree, left, figures_of(tree, row, left).total).text);
    uint32_t row = find_worst(tree, left, LEAST_LEFT_BYTES, left_by_region);
    if (row)
        add(findings, "Memory left allocated: %s by %s.%s",
            amount_of(tree, left, figures_of(tree, row, left).total).text,
            name_of(tree->rows.items[row].label).text, at_end);
    else if (*at_end)
        add(findings, "Memory left allocated:%s", at_end);
    return 0;
}

static int examine(struct tim_findings *findings, const struct tim_tree *tree)
{
    return tree->component->values[0].rule == TIMEMORY_RULE_ELAPSED ? examine_time(findings, tree)
           : tim_metric_kind(tree->component, 0) == TIM_METRIC_SAMPLED
               ? find_self_time(findings, tree)
               : examine_heap(findings, tree);
}

static int examine_component(struct tim_findings *findings, const struct tim_report *report,
                             const struct timemory_component *component)
{
    struct tim_tree tree;
    int result = tim_report_merge(report, component, TIM_MERGE_ALL, &tree);
    if (result < 0)
        return result;
    result = tim_tree_next(&tree, 0) ? examine(findings, &tree) : 0;
    if (report->spare && !report->spare->component && report->grouping == TIM_MERGE_ALL)
        *report->spare = tree;
    else
        tim_tree_free(&tree);
    return result;
}

int tim_findings_draw(struct tim_findings *findings, const struct tim_report *report)
{
    static const char *const telling[] = { "wall_clock", "sampled_cpu", "memory_allocations" };

    findings->count = 0;
    int result = 0;
    for (size_t i = 0; i < TIM_COUNT_OF(telling); i++) {
        for (size_t j = 0; result == 0 && j < report->profile->components.count; j++) {
            const struct timemory_component *component = report->profile->components.items[j];
            if (strcmp(component->name, telling[i]) == 0 &&
                tim_shape_values(report->shape.components, component, NULL))
                result = examine_component(findings, report, component);
        }
    }
    return result;
}
