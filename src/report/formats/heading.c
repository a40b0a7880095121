#include "report/formats/heading.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "profile/ranks.h"
#include "profile/trace.h"
#include "report/formats/findings.h"
#include "report/formats/history.h"
#include "report/formats/outcome_text.h"
#include "report/formats/overhead.h"
#include "report/formats/readable.h"
#include "report/formats/samples_text.h"
#include "report/formats/unfinished.h"

#define MOST_NAMED_PROCESSES 4
#define MOST_NAMED_FUNCTIONS 5
#define MOST_ENDINGS 4

struct page {
    const struct tim_report *report;
    const struct tim_process *processes;
    size_t process_count;
    struct tim_terminal terminal;
    bool has_notes; /* since the last blank line */
};

static void end_line(const struct page *page)
{
    tim_emit_char(page->terminal.out, '\n');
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
    if (page->terminal.markup) {
        tim_terminal_paragraph(&page->terminal, title, "%.900s%s", text, more);
        return;
    }
    tim_terminal_begin_style(&page->terminal, TIM_STYLE_FAINT);
    tim_emit_text(page->terminal.out, title);
    tim_terminal_end_style(&page->terminal, TIM_STYLE_FAINT);
    tim_terminal_write(&page->terminal, text, strlen(text),
                       page->terminal.width - (int) (strlen(title) + strlen(more)));
    tim_emit_text(page->terminal.out, more);
    end_line(page);
}

static bool is_among(const struct tim_outcome *outcome, const struct tim_outcome *const *endings,
                     size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (outcome->ending == endings[i]->ending && outcome->code == endings[i]->code)
            return true;
    return false;
}

/* A line for each way in which ranks failed, the earliest first. False if there is none, if all
 * ended alike, or if these are not the ranks of one run. */
static bool write_failed_ranks(const struct page *page)
{
    const struct tim_outcome *const *outcomes = page->report->profile->outcomes.items;
    size_t count = page->report->profile->outcomes.count;
    for (size_t i = 0; i < count; i++)
        if (outcomes[i]->rank < 0 || strcmp(outcomes[i]->run, outcomes[0]->run) != 0)
            return false;
    const struct tim_outcome *shown[MOST_ENDINGS];
    for (size_t line = 0;; line++) {
        const struct tim_outcome *first = NULL;
        size_t left = 0, alike = 0;
        for (size_t i = 0; i < count; i++) {
            if (tim_outcome_is_success(outcomes[i]) || is_among(outcomes[i], shown, line))
                continue;
            left++;
            first = !first || tim_outcome_failed_before(outcomes[i], first) ? outcomes[i] : first;
        }
        if (!first)
            return line > 0;
        if (line == MOST_ENDINGS) {
            tim_terminal_paragraph(&page->terminal, "          ", "%s more rank%s failed otherwise",
                                   tim_readable_count(left).number, tim_plural(left, "s"));
            return true;
        }
        for (size_t i = 0; i < count; i++)
            alike += is_among(outcomes[i], &first, 1);
        if (alike == count)
            return false;
        char ending[TIM_OUTCOME_TEXT_SIZE], more[TIM_NUMBER_SIZE + 16] = "";
        tim_describe_ending(first, ending);
        if (alike > 1)
            snprintf(more, sizeof more, " and %s more", tim_readable_count(alike - 1).number);
        tim_terminal_paragraph(&page->terminal, line ? "          " : "Ending    ", "rank %d%s: %s",
                               first->rank, more, ending);
        shown[line] = first;
    }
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
    if (!write_failed_ranks(page))
        write_field(page, "Ending    ", ending, 0);
    struct tim_readable delay = tim_readable_duration((double) total->delay_ns);
    if (total->delay_ns > 0)
        tim_terminal_paragraph(&page->terminal, "Delay     ",
                               "regions that began in the first %s %s are left out", delay.number,
                               delay.unit);
}

static void write_trace(const struct page *page)
{
    struct tim_trace_totals trace = tim_trace_totals(page->report->profile);
    double all = (double) trace.kept + (double) trace.dropped;
    if (trace.dropped)
        tim_terminal_paragraph(
            &page->terminal, "Timeline  ", "%s events kept; the earliest %s (%s) were dropped",
            tim_readable_count(trace.kept).number, tim_readable_count(trace.dropped).number,
            tim_readable_percent(100 * (double) trace.dropped / all).number);
    else if (trace.is_traced)
        tim_terminal_paragraph(&page->terminal, "Timeline  ", "%s event%s, none dropped",
                               tim_readable_count(trace.kept).number, tim_plural(trace.kept, "s"));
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
    write_field(page, page->processes[0].is_imported ? "File      " : "Command   ", total.command,
                commands - 1);
    if (*total.label)
        write_field(page, "Label     ", total.label, 0);
    if (!page->processes[0].is_imported)
        write_field(page, "Run       ", page->processes[0].run, runs - 1);

    size_t older = page->report->older_runs;
    if (older > 0)
        tim_terminal_paragraph(
            &page->terminal, "          ", "%s older run%s not shown; --all-runs adds %s",
            tim_readable_count(older).number, tim_plural(older, "s"), older == 1 ? "it" : "them");
    if (profile->outcomes.count > 0)
        write_outcome(page, &total, profile->outcomes.count);

    if (tim_profile_rank_count(profile) > 1)
        tim_terminal_paragraph(&page->terminal, "Ranks     ", "%s%s",
                               tim_readable_count(tim_profile_rank_count(profile)).number,
                               tim_profile_has_summary(profile) ? ", summarized" : "");

    size_t count = tim_profile_process_count(profile), threads = 0;
    int64_t longest_ns = 0;
    bool is_imported = false;
    for (size_t i = 0; i < page->process_count; i++) {
        threads += page->processes[i].threads;
        longest_ns = TIM_MAX(longest_ns, page->processes[i].elapsed_ns);
        is_imported |= page->processes[i].is_imported;
    }
    if (is_imported)
        return 0;
    struct tim_readable elapsed = tim_readable_duration((double) longest_ns);
    tim_terminal_paragraph(
        &page->terminal, "Elapsed   ", "%s %s in %s%s process%s, with %s thread%s", elapsed.number,
        elapsed.unit, count > 1 ? "the longest of " : "", tim_readable_count(count).number,
        tim_plural(count, "es"), tim_readable_count(threads).number, tim_plural(threads, "s"));
    tim_text_span(&page->terminal, &profile->timeline);
    char overhead[TIM_OVERHEAD_TEXT_SIZE];
    tim_describe_overhead(profile, overhead);
    tim_terminal_paragraph(&page->terminal, "Overhead  ", "%s", overhead);
    write_trace(page);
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

static bool is_unfinished(const struct tim_process *process)
{
    return !process->finished;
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
    if (page->terminal.markup)
        note_processes(page, is_unfinished, "did not finish: open laps are counted so far.");
    note_processes(page, is_partial,
                   "left a partial file: it could not grow, so regions first entered after that "
                   "are missing.");
    note_processes(page, has_overflowed,
                   "reached the memory limit: regions first entered after that are counted "
                   "together as \"(overflow)\".");
    if (page->report->profile->adds_up_threads) {
        begin_note(page);
        tim_terminal_paragraph(&page->terminal, "! ",
                               "These 3.3 files add up threads or ranks, so a total is their sum, "
                               "and can exceed its parent's.");
    }
    size_t unread = page->report->unread_inputs;
    if (unread > 0) {
        begin_note(page);
        tim_terminal_paragraph(&page->terminal, "! ", "%s input%s could not be read.",
                               tim_readable_count(unread).number, tim_plural(unread, "s"));
    }
    if (tim_has_switched_off(page->report->profile))
        begin_note(page);
    return tim_text_switched_off(&page->terminal, page->report->profile, "! ",
                                 page->terminal.markup ? 0 : MOST_NAMED_FUNCTIONS);
}

int tim_text_heading(const struct tim_terminal *terminal, const struct tim_report *report)
{
    const struct tim_profile *profile = report->profile;
    struct page page = { report, profile->processes.items, profile->processes.count, *terminal,
                         false };
    int result = write_heading(&page);
    if (result == 0 && !terminal->markup)
        result = tim_unfinished_text(terminal, profile);
    result = result < 0 ? result : write_notes(&page);
    return result < 0 ? result
                      : tim_text_unnamed_files(terminal, profile, page.has_notes ? "" : "\n", "! ");
}

int tim_text_findings(const struct tim_terminal *terminal, const struct tim_report *report)
{
    struct tim_findings findings;
    int result = tim_findings_draw(&findings, report);
    if (result == 0 && findings.count > 0)
        tim_terminal_title(terminal, "Findings");
    for (size_t i = 0; result == 0 && i < findings.count; i++)
        tim_terminal_paragraph(terminal, "- ", "%s", findings.texts[i]);
    return result;
}
