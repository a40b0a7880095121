/* The forms for people, for a terminal or in Markdown: a heading, and a table for each value. */
#include <math.h>

#include "base/merge_rule.h"
#include "profile/imbalance.h"
#include "report/formats/heading.h"
#include "report/formats/history.h"
#include "report/formats/metric.h"
#include "report/formats/samples.h"
#include "report/formats/samples_text.h"
#include "report/formats/scaling.h"
#include "report/formats/side_by_side.h"

struct page {
    const struct tim_report *report;
    struct tim_terminal terminal;
    struct tim_table_marks marks;
    bool has_tables;
    bool has_history;
};

static void write_title(const struct page *page, const struct timemory_component *component,
                        const struct timemory_value *value, const char *ending)
{
    static const char *const outlines[] = { "", ", flat", ", with callers" };

    bool several = tim_lists_values(component) && strcmp(value->name, component->name) != 0;
    bool has_unit = value->quantity == TIMEMORY_QUANTITY_PLAIN && *value->unit;
    tim_terminal_title(&page->terminal, "%s%s%s%s%s%s%s", component->name, several ? ": " : "",
                       several ? value->name : "", has_unit ? ", in " : "",
                       has_unit ? value->unit : "", outlines[page->report->shape.outline], ending);
}

static int write_samples(struct page *page, const struct tim_tree *tree)
{
    const char *name = tree->component->name;
    double raw_total = tim_metric_whole(tree, 0);
    if (isnan(raw_total)) {
        tim_emit_char(page->terminal.out, '\n');
        tim_terminal_paragraph(&page->terminal, "! ",
                               "%s is unknown in this span: the recorder had no memory for the "
                               "history of all its rows.",
                               name);
        return page->terminal.out->error;
    }
    struct tim_readable total = tim_readable_amount(&tree->component->values[0], raw_total);
    if (!page->terminal.markup)
        tim_terminal_title(&page->terminal, "%s: %s %s, by %s", name, total.number, total.unit,
                           page->report->lines ? "line" : "function");
    if (page->report->lines)
        return tim_text_hot_lines(&page->terminal, tree);

    struct tim_tree largest = *tree; /* with the same rows, which nothing reads after us */
    int least_percent = 0;
    int result = page->terminal.markup ? 0 : tim_text_hot_functions(&page->terminal, tree);
    int left_out = result < 0 ? result : tim_keep_largest_rows(&largest, &least_percent);
    if (left_out < 0)
        return left_out;
    tim_terminal_title(&page->terminal, "%s: by caller", name);
    tim_text_table(&page->terminal, &largest, 0, &page->marks);
    if (left_out > 0)
        tim_terminal_paragraph(&page->terminal, "",
                               "Not shown: %s row%s below %d%%. --format json has them all.",
                               tim_readable_count((uint64_t) left_out).number,
                               tim_plural((size_t) left_out, "s"), least_percent);
    return page->terminal.out->error;
}

static int write_tables(const struct tim_tree *tree, void *context)
{
    struct page *page = context;
    const struct timemory_component *component = tree->component;
    page->has_tables = true;
    if (tim_component_is_sampled(component) &&
        (page->report->lines || !tim_shape_changes_rows(&page->report->shape)))
        return write_samples(page, tree);
    if (page->report->lines)
        return 0;
    for (uint32_t value = 0; value < component->value_count; value++) {
        if (!tim_tree_shows(tree, value))
            continue;
        write_title(page, component, &component->values[value], "");
        tim_text_table(&page->terminal, tree, value, &page->marks);
        tim_text_hidden_rows(&page->terminal, tree);
        if (!tim_tree_imbalance(tree, 0, 0) ||
            component->values[value].quantity == TIMEMORY_QUANTITY_INSTANT)
            continue;
        write_title(page, component, &component->values[value], ", over the ranks");
        tim_text_table_of_ranks(&page->terminal, tree, value, &page->marks);
    }
    int result = page->has_history || tree->unfolded ? 0 : tim_text_history(&page->terminal, tree);
    page->has_history = true;
    return result < 0 ? result : page->terminal.out->error;
}

static struct tim_terminal terminal_for(const struct tim_report *report, struct tim_emitter *out,
                                        enum tim_markup markup)
{
    struct tim_terminal terminal;
    tim_terminal_open(&terminal, out, report->width);
    terminal.markup = markup;
    terminal.has_colour = report->has_colour && !markup;
    return terminal;
}

static int write_page(const struct tim_report *report, struct tim_terminal terminal)
{
    struct page page = { report, terminal, .has_history = terminal.markup != TIM_NO_MARKUP };
    int result = tim_text_heading(&terminal, report);
    result = result < 0 || report->lines ? result : tim_text_findings(&terminal, report);
    if (result < 0)
        return result;
    page.has_tables = tim_report_is_side_by_side(report);
    result = page.has_tables ? tim_text_side_by_side(&terminal, report, &page.marks)
                             : tim_report_each_tree(report, write_tables, &page);
    tim_text_legend(&terminal, &page.marks);
    if (!page.has_tables)
        tim_emit_text(terminal.out, "\nNo regions were recorded.\n"
                                    "Without markers, use 'timemory run'\n"
                                    "with --sample or --functions.\n");
    return result;
}

static int write_text(const struct tim_report *report, struct tim_emitter *out)
{
    return write_page(report, terminal_for(report, out, TIM_NO_MARKUP));
}

static int write_markdown(const struct tim_report *report, struct tim_emitter *out)
{
    return write_page(report, terminal_for(report, out, TIM_MARKDOWN));
}

static int write_scaling_text(const struct tim_scaling *scaling, struct tim_emitter *out)
{
    return tim_text_scaling(scaling, terminal_for(scaling->report, out, TIM_NO_MARKUP));
}

static int write_scaling_markdown(const struct tim_scaling *scaling, struct tim_emitter *out)
{
    return tim_text_scaling(scaling, terminal_for(scaling->report, out, TIM_MARKDOWN));
}

const struct tim_format tim_format_text = {
    .name = "text",
    .summary = "An indented tree that fits the terminal",
    .options = TIM_TAKES_ALL,
    .write = write_text,
    .write_scaling = write_scaling_text,
};

const struct tim_format tim_format_markdown = {
    .name = "markdown",
    .summary = "The same tables for a pull request or a notebook",
    .options = TIM_TAKES_ALL & ~TIM_TAKES_LINES,
    .write = write_markdown,
    .write_scaling = write_scaling_markdown,
};
