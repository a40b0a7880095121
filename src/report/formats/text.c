/* The form for people: a heading, what is missing from the profile, and a table for each value. */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "profile/imbalance.h"
#include "profile/ranks.h"
#include "report/formats/format.h"
#include "report/formats/history.h"
#include "report/formats/outcome_text.h"
#include "report/formats/overhead.h"
#include "report/formats/readable.h"
#include "report/formats/samples.h"
#include "report/formats/samples_text.h"
#include "report/formats/text_table.h"
#include "report/formats/unfinished.h"

#define MOST_NAMED_PROCESSES 4
#define MOST_NAMED_FUNCTIONS 5
#define MARK_WIDTH 8

struct page {
    const struct tim_report *report;
    const struct tim_process *processes;
    size_t process_count;
    struct tim_terminal terminal;
    double elapsed_ns; /* of the longest process */
    struct tim_table_marks marks;
    bool has_tables;
    bool has_history;
    bool has_notes; /* since the last blank line */
};

static void end_line(const struct page *page)
{
    tim_emit_char(page->terminal.out, '\n');
}

static const char *plural(size_t count, const char *ending)
{
    return count == 1 ? "" : ending;
}

static int compare_texts(const void *first, const void *second)
{
    return strcmp(*(const char *const *) first, *(const char *const *) second);
}

/* How many different texts the processes have in the field at `offset`; 0 without memory. */
static size_t count_different(const struct page *page, size_t offset)
{
    const char **texts = calloc(page->process_count, sizeof *texts);
    if (!texts)
        return 0;
    for (size_t i = 0; i < page->process_count; i++)
        memcpy(&texts[i], (const char *) &page->processes[i] + offset, sizeof *texts);
    qsort(texts, page->process_count, sizeof *texts, compare_texts);
    size_t count = 1;
    for (size_t i = 1; i < page->process_count; i++)
        count += strcmp(texts[i], texts[i - 1]) != 0;
    free(texts);
    return count;
}

/* One line: the first process's text, and how many others there are. */
static void write_field(const struct page *page, const char *title, const char *text, size_t others)
{
    char more[TIM_NUMBER_SIZE + 16] = "";
    if (others > 0)
        snprintf(more, sizeof more, " and %s more", tim_readable_count(others).number);
    tim_emit_text(page->terminal.out, title);
    tim_terminal_write(&page->terminal, text, strlen(text),
                       page->terminal.width - (int) (strlen(title) + strlen(more)));
    tim_emit_text(page->terminal.out, more);
    end_line(page);
}

static void write_outcome(const struct page *page, const struct tim_outcome *total, size_t count)
{
    char ending[TIM_OUTCOME_TEXT_SIZE];
    char usage[TIM_OUTCOME_TEXT_SIZE];
    tim_describe_ending(total, ending);
    tim_describe_usage(total, usage);
    if (total->elapsed_ns > 0 && count > 1)
        tim_terminal_paragraph(&page->terminal, "Program   ", "started %s times, in all %s",
                               tim_readable_count(count).number, usage);
    else if (total->elapsed_ns > 0)
        tim_terminal_paragraph(&page->terminal, "Program   ", "%s", usage);
    write_field(page, "Ending    ", ending, 0);
    struct tim_readable delay = tim_readable_duration((double) total->delay_ns);
    if (total->delay_ns > 0)
        tim_terminal_paragraph(&page->terminal, "Delay     ",
                               "regions that began in the first %s %s are left out", delay.number,
                               delay.unit);
}

static int write_heading(struct page *page)
{
    size_t commands = count_different(page, offsetof(struct tim_process, command));
    size_t runs = count_different(page, offsetof(struct tim_process, run));
    if (!commands || !runs)
        return -ENOMEM;
    const struct tim_profile *profile = page->report->profile;
    struct tim_outcome total = { .command = page->processes[0].command, .label = "" };
    if (profile->outcomes.count > 0)
        total = tim_outcomes_total(profile->outcomes.items, profile->outcomes.count);
    write_field(page, "Command   ", total.command, commands - 1);
    if (*total.label)
        write_field(page, "Label     ", total.label, 0);
    write_field(page, "Run       ", page->processes[0].run, runs - 1);

    size_t older = page->report->older_runs;
    if (older > 0)
        tim_terminal_paragraph(
            &page->terminal, "          ", "%s older run%s not shown; --all-runs adds %s",
            tim_readable_count(older).number, plural(older, "s"), older == 1 ? "it" : "them");
    if (profile->outcomes.count > 0)
        write_outcome(page, &total, profile->outcomes.count);

    if (tim_profile_rank_count(profile) > 1)
        tim_terminal_paragraph(&page->terminal, "Ranks     ", "%s%s",
                               tim_readable_count(tim_profile_rank_count(profile)).number,
                               tim_profile_has_summary(profile) ? ", summarized" : "");

    size_t count = tim_profile_process_count(profile), threads = 0;
    for (size_t i = 0; i < page->process_count; i++) {
        threads += page->processes[i].threads;
        page->elapsed_ns = TIM_MAX(page->elapsed_ns, (double) page->processes[i].elapsed_ns);
    }
    struct tim_readable elapsed = tim_readable_duration(page->elapsed_ns);
    tim_terminal_paragraph(
        &page->terminal, "Elapsed   ", "%s %s in %s%s process%s, with %s thread%s", elapsed.number,
        elapsed.unit, count > 1 ? "the longest of " : "", tim_readable_count(count).number,
        plural(count, "es"), tim_readable_count(threads).number, plural(threads, "s"));
    tim_text_span(&page->terminal, &profile->timeline, &page->elapsed_ns);
    char overhead[TIM_OVERHEAD_TEXT_SIZE];
    tim_describe_overhead(profile, overhead);
    tim_terminal_paragraph(&page->terminal, "Overhead  ", "%s", overhead);
    return 0;
}

static void begin_note(struct page *page)
{
    if (!page->has_notes)
        end_line(page);
    page->has_notes = true;
}

static bool is_partial(const struct tim_process *process)
{
    return process->partial;
}

static bool has_overflowed(const struct tim_process *process)
{
    return process->overflowed;
}

/* A sentence whose subject is the processes that are `affected`, if there are any. */
static void note_processes(struct page *page, bool (*affected)(const struct tim_process *),
                           const char *predicate)
{
    char pids[MOST_NAMED_PROCESSES * 16] = "";
    size_t count = 0;
    for (size_t i = 0; i < page->process_count; i++) {
        if (!affected(&page->processes[i]) || ++count > MOST_NAMED_PROCESSES)
            continue;
        size_t used = strlen(pids);
        snprintf(pids + used, sizeof pids - used, "%s%d", used ? ", " : "", page->processes[i].pid);
    }
    if (count == 0)
        return;
    begin_note(page);
    if (count == 1)
        tim_terminal_paragraph(&page->terminal, "! ", "Process %s %s", pids, predicate);
    else
        tim_terminal_paragraph(&page->terminal, "! ", "%s processes (%s%s) %s",
                               tim_readable_count(count).number, pids,
                               count > MOST_NAMED_PROCESSES ? ", ..." : "", predicate);
}

static int write_notes(struct page *page)
{
    note_processes(page, is_partial,
                   "left a partial file: it could not grow, so regions first entered after that "
                   "are missing.");
    note_processes(page, has_overflowed,
                   "reached the memory limit: regions first entered after that are counted "
                   "together as \"(overflow)\".");
    size_t unread = page->report->unread_inputs;
    if (unread > 0) {
        begin_note(page);
        tim_terminal_paragraph(&page->terminal, "! ", "%s input%s could not be read.",
                               tim_readable_count(unread).number, plural(unread, "s"));
    }
    if (tim_has_switched_off(page->report->profile))
        begin_note(page);
    return tim_text_switched_off(&page->terminal, page->report->profile, "! ",
                                 MOST_NAMED_FUNCTIONS);
}

static void write_title(const struct page *page, const struct timemory_component *component,
                        const struct timemory_value *value, const char *ending)
{
    bool several = component->value_count > 1 && strcmp(value->name, component->name) != 0;
    bool has_unit = value->quantity == TIMEMORY_QUANTITY_PLAIN && *value->unit;
    end_line(page);
    tim_terminal_paragraph(&page->terminal, "", "%s%s%s%s%s%s", component->name,
                           several ? ": " : "", several ? value->name : "", has_unit ? ", in " : "",
                           has_unit ? value->unit : "", ending);
}

static int write_samples(struct page *page, const struct tim_tree *tree)
{
    const char *name = tree->component->name;
    double raw_total = tim_sampled_total(tree, 0);
    end_line(page);
    if (isnan(raw_total)) {
        tim_terminal_paragraph(&page->terminal, "! ",
                               "%s is unknown in this span: the recorder had no memory for the "
                               "history of all its rows.",
                               name);
        return page->terminal.out->error;
    }
    struct tim_readable total = tim_readable_amount(&tree->component->values[0], raw_total);
    tim_terminal_paragraph(&page->terminal, "", "%s: %s %s, by %s", name, total.number, total.unit,
                           page->report->lines ? "line" : "function");
    if (page->report->lines)
        return tim_text_hot_lines(&page->terminal, tree);

    struct tim_tree largest = *tree; /* with the same rows, which nothing reads after us */
    int least_percent = 0;
    int result = tim_text_hot_functions(&page->terminal, tree);
    int left_out = result < 0 ? result : tim_keep_largest_rows(&largest, &least_percent);
    if (left_out < 0)
        return left_out;
    end_line(page);
    tim_terminal_paragraph(&page->terminal, "", "%s: by caller", name);
    tim_text_table(&page->terminal, &largest, 0, page->elapsed_ns, &page->marks);
    if (left_out > 0)
        tim_terminal_paragraph(&page->terminal, "",
                               "Not shown: %s row%s below %d%%. --format json has them all.",
                               tim_readable_count((uint64_t) left_out).number,
                               plural((size_t) left_out, "s"), least_percent);
    return page->terminal.out->error;
}

static int write_tables(const struct tim_tree *tree, void *context)
{
    struct page *page = context;
    page->has_tables = true;
    if (tim_component_is_sampled(tree->component))
        return write_samples(page, tree);
    if (page->report->lines)
        return 0;
    for (uint32_t value = 0; value < tree->component->value_count; value++) {
        write_title(page, tree->component, &tree->component->values[value], "");
        tim_text_table(&page->terminal, tree, value, page->elapsed_ns, &page->marks);
        if (!tim_tree_imbalance(tree, 0, 0) ||
            tree->component->values[value].quantity == TIMEMORY_QUANTITY_INSTANT)
            continue;
        write_title(page, tree->component, &tree->component->values[value], ", over the ranks");
        tim_text_table_of_ranks(&page->terminal, tree, value, &page->marks);
    }
    int result = page->has_history ? 0 : tim_text_history(&page->terminal, tree);
    page->has_history = true;
    return result < 0 ? result : page->terminal.out->error;
}

static void explain(struct page *page, bool used, const char *mark, const char *meaning)
{
    if (!used)
        return;
    char lead[16];
    int width = tim_terminal_measure(&page->terminal, mark, strlen(mark));
    snprintf(lead, sizeof lead, "%s%*s", mark, MARK_WIDTH - width, "");
    begin_note(page);
    tim_terminal_paragraph(&page->terminal, lead, "%s", meaning);
}

static void write_legend(struct page *page)
{
    static const char open[] = "a lap has not ended, and is not in the count";
    page->has_notes = false;
    explain(page, page->marks.open, "(open)", open);
    explain(page, page->marks.starred, "*", open);
    explain(page, page->marks.off, "(off)",
            "partial: the function was switched off, and its later calls are in its caller's self");
    explain(
        page, page->marks.part, "(part)",
        "partial: a function above was switched off, and later laps are in a row beside that one");
    explain(page, page->marks.tilde, "~", "partial: this function or one above was switched off");
    explain(page, page->marks.at_least, page->terminal.symbols->at_least,
            "at least: open laps are timed up to the last event seen");
    explain(page, page->marks.deep, "[n]", "the depth of a row that is too deep to indent");
    if (!page->has_tables)
        tim_emit_text(page->terminal.out, "\nNo regions were recorded.\n");
}

static int write_text(const struct tim_report *report, struct tim_emitter *out)
{
    struct page page = { .report = report,
                         .processes = report->profile->processes.items,
                         .process_count = report->profile->processes.count };
    tim_terminal_open(&page.terminal, out, report->width);

    int result = write_heading(&page);
    result = result < 0 ? result : tim_unfinished_text(&page.terminal, report->profile);
    result = result < 0 ? result : write_notes(&page);
    if (result < 0)
        return result;
    result =
        tim_text_unnamed_files(&page.terminal, report->profile, page.has_notes ? "" : "\n", "! ");
    if (result < 0)
        return result;
    result = tim_report_each_tree(report, write_tables, &page);
    if (result == 0)
        write_legend(&page);
    return result;
}

const struct tim_format tim_format_text = {
    .name = "text",
    .summary = "An indented tree that fits the terminal",
    .write = write_text,
};
