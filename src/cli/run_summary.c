/* What `timemory run` says at the end, on stderr. */
#include "cli/run.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <timemory/enum.h>
#include <unistd.h>

#include "base/log.h"
#include "base/merge_rule.h"
#include "cli/inputs.h"
#include "cli/names.h"
#include "cli/notes.h"
#include "cli/output.h"
#include "components/heap.h"
#include "os/file.h"
#include "profile/hotspots.h"
#include "profile/trace.h"
#include "report/formats/format.h"
#include "report/formats/function_name.h"
#include "report/formats/outcome_text.h"
#include "report/formats/overhead.h"
#include "report/formats/samples_text.h"
#include "report/formats/terminal.h"
#include "settings/launch.h"

#define MOST_ROWS 5
#define MOST_TABLES 4
#define MOST_FOLDERS 16
#define FIGURES_WIDTH 28

struct summary {
    struct tim_terminal terminal;
    size_t tables;
};

struct folders {
    char *paths[MOST_FOLDERS];
    size_t count;
};

/* A program may choose an output folder of its own. */
static struct folders find_folders(const struct tim_run *run, const tim_notes *notes)
{
    struct folders folders = { { (char *) run->folder }, run->writes_files };
    for (size_t i = 0; i < notes->count; i++) {
        struct tim_note *note = &notes->items[i];
        if (note->kind != TIM_NOTE_FOLDER || !tim_file_exists(note->text) ||
            tim_paths_meet(note->text, run->folder))
            continue;
        if (folders.count < MOST_FOLDERS)
            folders.paths[folders.count++] = note->text;
        else
            tim_warn("the summary covers only %d of the run's output folders", MOST_FOLDERS);
    }
    return folders;
}

static bool has_note(const tim_notes *notes, enum tim_note_kind kind, const char *text)
{
    for (size_t i = 0; i < notes->count; i++)
        if (notes->items[i].kind == kind && (!text || strcmp(notes->items[i].text, text) == 0))
            return true;
    return false;
}

static void pass_on_warnings(const tim_notes *notes)
{
    for (size_t i = 0; i < notes->count; i++) {
        const struct tim_note *note = &notes->items[i];
        if (note->kind == TIM_NOTE_WARNING)
            tim_warn("%s", note->text); /* not again, if we had the same to say of a setting */
    }
}

static void report_unmatched_patterns(const struct tim_run *run, const tim_notes *notes)
{
    for (size_t i = 0; i < notes->count; i++) {
        const struct tim_note *note = &notes->items[i];
        if (note->kind == TIM_NOTE_WRAPPING && !has_note(notes, TIM_NOTE_MATCHED, note->text))
            tim_inform("'%s' was not wrapped: no process calls such a function through the "
                       "dynamic linker",
                       note->text);
    }
    const char *functions = getenv("TIMEMORY_FUNCTIONS");
    if (functions && *functions && run->writes_files && !has_note(notes, TIM_NOTE_FUNCTIONS, NULL))
        tim_inform("no function was taken; those of a library count only if it is chosen too, and "
                   "--list says what was declined");
    if (run->profiles_python && run->writes_files && !has_note(notes, TIM_NOTE_PYTHON, NULL))
        tim_inform("no Python was profiled: that needs CPython 3.10 or later, with timemory's "
                   "package and without -E, -I or -S");
}

static void write_text(const struct summary *summary, const char *text, int room)
{
    tim_terminal_write(&summary->terminal, text, strlen(text), room);
}

static void write_heading(const struct summary *summary, const struct tim_run *run)
{
    struct tim_emitter *out = summary->terminal.out;
    struct tim_outcome outcome = tim_run_outcome(run);
    char text[TIM_OUTCOME_TEXT_SIZE];
    tim_describe_ending(&outcome, text);
    tim_emit_text(out, "timemory: ");
    write_text(summary, *run->label ? run->label : outcome.command, summary->terminal.width / 2);
    tim_emit_text(out, tim_launch_rank() == 0 ? " (rank 0): " : ": ");
    tim_emit_text(out, text);
    tim_describe_usage(&outcome, text);
    tim_emit_text(out, "\n  ");
    tim_emit_text(out, text);
    tim_emit_char(out, '\n');
}

struct ranked {
    uint32_t row;
    double size;
    double total;
};

/* A reading such as a peak has no sum. */
static bool is_level(const struct timemory_component *component, uint32_t value)
{
    const struct timemory_value *described = &component->values[value];
    return described->quantity == TIMEMORY_QUANTITY_INSTANT ||
           (described->rule != TIMEMORY_RULE_RATIO &&
            (described->merge != TIMEMORY_MERGE_SUM || component->flags & TIMEMORY_HIDE_SUM));
}

static struct ranked rank_row(const struct tim_tree *tree, uint32_t row, uint32_t value)
{
    struct tim_figures figures;
    tim_tree_figures(tree, row, value, &figures);
    double total =
        is_level(tree->component, value) ? figures.max : figures.total + figures.open_at_least;
    return (struct ranked){ row, fabs(total), total };
}

/* With --wrap read --io, the region `read` holds an event `read` with the same figures. */
static bool repeats_parent(const struct tim_tree *tree, uint32_t index, uint32_t value)
{
    const struct tim_row *row = &tree->rows.items[index];
    const struct tim_row *parent = &tree->rows.items[row->parent];
    return row->parent && row->label == parent->label && row->count == parent->count &&
           rank_row(tree, index, value).total == rank_row(tree, row->parent, value).total;
}

static size_t choose_rows(const struct tim_tree *tree, uint32_t value,
                          struct ranked top[MOST_ROWS + 1])
{
    size_t count = 0;
    for (uint32_t row = tim_tree_next(tree, 0); row; row = tim_tree_next(tree, row)) {
        if (repeats_parent(tree, row, value))
            continue;
        struct ranked next = rank_row(tree, row, value);
        size_t at = count;
        for (; at > 0 && top[at - 1].size < next.size; at--)
            top[at] = top[at - 1];
        top[at] = next;
        count = TIM_MIN(count + 1, MOST_ROWS);
    }
    return count;
}

static void write_row(const struct summary *summary, const struct tim_tree *tree, uint32_t value,
                      struct ranked ranked)
{
    const struct tim_row *row = &tree->rows.items[ranked.row];
    struct tim_readable total = tim_readable_amount(&tree->component->values[value], ranked.total);
    char figures[3 * TIM_NUMBER_SIZE];
    snprintf(figures, sizeof figures, "  %8s %-4s%11s%c  ", total.number, total.unit,
             tim_readable_count(row->count).number, row->open ? '+' : ' ');
    struct tim_emitter *out = summary->terminal.out;
    tim_emit_text(out, figures);

    int room = summary->terminal.width - FIGURES_WIDTH - 1;
    const char *mark = row->is_partial ? " (partial)" : "";
    room -= (int) strlen(mark);
    if (row->parent) {
        const struct tim_row *parent = &tree->rows.items[row->parent];
        room -= tim_terminal_write(&summary->terminal, parent->label->text, parent->label->length,
                                   room / 3);
        tim_emit_text(out, " > ");
        room -= 3;
    }
    tim_terminal_write(&summary->terminal, row->label->text, row->label->length, room);
    tim_emit_text(out, mark);
    tim_emit_char(out, '\n');
}

/* The first value that is a size or a time says the most. */
static uint32_t choose_value(const struct timemory_component *component)
{
    for (uint32_t value = 0; value < component->value_count; value++)
        if (component->values[value].quantity != TIMEMORY_QUANTITY_PLAIN)
            return value;
    return 0;
}

static void write_hot_functions(const struct summary *summary, const struct tim_tree *tree)
{
    char figures[3 * TIM_NUMBER_SIZE];
    snprintf(figures, sizeof figures, "  %8s %-4s%11s   ", "self", "", "share");
    tim_terminal_paragraph(&summary->terminal, figures, "%s", tree->component->name);
    struct tim_hotspots hot;
    bool found = tim_hotspots_find(&hot, tree->profile, tree->component, false) == 0;
    for (size_t i = 0; found && i < TIM_MIN(hot.spots.count, MOST_ROWS); i++) {
        const struct tim_hotspot *spot = &hot.spots.items[i];
        struct tim_readable self = tim_readable_amount(&tree->component->values[0], spot->self);
        snprintf(figures, sizeof figures, "  %8s %-4s%11s   ", self.number, self.unit,
                 tim_readable_percent(100 * spot->self / hot.total).number);
        tim_emit_text(summary->terminal.out, figures);
        tim_terminal_write_function(&summary->terminal, spot->place.function,
                                    summary->terminal.width - FIGURES_WIDTH - 1);
        tim_emit_char(summary->terminal.out, '\n');
    }
    TIM_ARRAY_FREE(hot.spots);
}

static void write_value(const struct summary *summary, const struct tim_tree *tree, uint32_t value)
{
    const struct timemory_component *component = tree->component;
    bool several = tim_lists_values(component);
    char lead[FIGURES_WIDTH + 8];
    snprintf(lead, sizeof lead, "  %8s %-4s%11s   ", is_level(component, value) ? "max" : "total",
             "", "count");
    tim_terminal_paragraph(&summary->terminal, lead, "%s%s%s", component->name, several ? ": " : "",
                           several ? component->values[value].name : "");
    struct ranked top[MOST_ROWS + 1];
    size_t count = choose_rows(tree, value, top);
    for (size_t i = 0; i < count && (i == 0 || top[i].size > 0); i++)
        write_row(summary, tree, value, top[i]);
}

static int write_table(const struct tim_tree *tree, void *context)
{
    struct summary *summary = context;
    const struct timemory_component *component = tree->component;
    if (tim_component_is_sampled(component)) {
        write_hot_functions(summary, tree);
    } else if (component->value_count > 0 && summary->tables++ < MOST_TABLES) {
        write_value(summary, tree, choose_value(component));
        if (component->enumerator == TIMEMORY_MEMORY_ALLOCATIONS_idx &&
            component->value_count > TIM_HEAP_LEFT)
            write_value(summary, tree, TIM_HEAP_LEFT);
    }
    return 0;
}

static void write_rows(struct summary *summary, const struct tim_run *run,
                       const struct tim_profile *profile)
{
    tim_report_each_tree(&(struct tim_report){ .profile = profile }, write_table, summary);
    tim_text_unnamed_files(&summary->terminal, profile, "", "  ! ");
    if (tim_has_switched_off(profile)) {
        char overhead[TIM_OVERHEAD_TEXT_SIZE];
        tim_describe_overhead(profile, overhead);
        tim_text_switched_off(&summary->terminal, profile, "  ! ", 0);
        tim_terminal_paragraph(&summary->terminal, "  Overhead: ", "%s", overhead);
    }
    size_t unfinished = 0;
    for (size_t i = 0; i < profile->processes.count; i++)
        unfinished += !profile->processes.items[i].finished && !profile->processes.items[i].outcome;
    if (unfinished > 0)
        tim_terminal_paragraph(&summary->terminal, "  ! ",
                               "%s process%s did not finish: killed, or still running.",
                               tim_readable_count(unfinished).number, unfinished > 1 ? "es" : "");
    if (run->delay_ns >= run->elapsed_ns)
        tim_terminal_paragraph(&summary->terminal, "  ! ", "The program ended within the --delay.");
}

static void write_path(struct tim_emitter *out, const char *folder)
{
    char here[PATH_MAX];
    size_t length = getcwd(here, sizeof here) ? strlen(here) : 0;
    if (length > 1 && strncmp(folder, here, length) == 0 && folder[length] == '/' &&
        !strchr("-/", folder[length + 1]))
        folder += length + 1;
    tim_emit_char(out, ' ');
    tim_emit_shell_word(out, folder, true);
}

static void write_hint(struct tim_emitter *out, const char *command, const struct folders *folders)
{
    tim_emit_text(out, command);
    for (size_t i = 0; i < folders->count; i++)
        write_path(out, folders->paths[i]);
    tim_emit_char(out, '\n');
}

static void write_summary(const struct tim_run *run, const struct tim_profile *profile,
                          const struct folders *folders)
{
    struct tim_emitter out;
    if (tim_emit_to_descriptor(&out, STDERR_FILENO) < 0)
        return;
    struct summary summary = { 0 };
    tim_terminal_open(&summary.terminal, &out, tim_output_width(STDERR_FILENO));
    write_heading(&summary, run);
    if (profile->processes.count > 0) {
        write_rows(&summary, run, profile);
        if (tim_trace_totals(profile).kept)
            write_hint(&out, "  Timeline: timemory report --format perfetto -o trace.pftrace",
                       folders);
        write_hint(&out, "  More: timemory report", folders);
    }
    tim_emit_close(&out);
}

void tim_run_summarize(const struct tim_run *run)
{
    tim_notes notes = { 0 };
    tim_notes_take(run->notes, &notes);
    pass_on_warnings(&notes);
    if (tim_launch_rank() <= 0) {
        report_unmatched_patterns(run, &notes);
        struct folders folders = find_folders(run, &notes);
        struct tim_inputs inputs;
        tim_inputs_read(&inputs, folders.paths, folders.count, false);
        tim_names_add(&inputs.profile, true);
        if (!has_note(&notes, TIM_NOTE_VIEWS, NULL))
            tim_run_write_views(run, &inputs.profile);
        write_summary(run, &inputs.profile, &folders);
        tim_profile_free(&inputs.profile);
    }
    TIM_ARRAY_FREE(notes);
}
