#include "report/formats/comparison_output.h"

#include <stdio.h>

#include "base/json.h"
#include "profile/ranks.h"
#include "report/formats/members.h"
#include "report/formats/path.h"
#include "report/formats/text_table.h"
#include "settings/units.h"

#define MOST_ROWS_SHOWN_WHOLE 40
#define MOST_NAMED_RUNS 10

enum {
    BASE,
    NEW,
    CHANGE,
    LOW,
    HIGH,
    STATUS,
    COLUMNS
};

const char *tim_status_word(const struct tim_comparison *comparison, enum tim_status status)
{
    static const char *const words[] = { "",      "larger", "smaller", "uncertain",
                                         "noisy", "added",  "removed", "" };

    if (comparison->value.quantity == TIMEMORY_QUANTITY_TIME &&
        (status == TIM_WORSE || status == TIM_BETTER))
        return status == TIM_WORSE ? "slower" : "faster";
    return words[status];
}

struct tim_readable tim_readable_ratio(double ratio)
{
    struct tim_readable text = { "-", "" };
    if (!isnan(ratio))
        snprintf(text.number, sizeof text.number,
                 ratio >= 1000 ? ">+99900%%"
                 : ratio >= 2  ? "%+.0f%%"
                               : "%+.1f%%",
                 fabs(ratio - 1) < 0.0005 ? 0 : 100 * (ratio - 1));
    return text;
}

static struct tim_sheet_heading heading_of(const void *context, size_t column)
{
    static const char *const titles[] = {
        "base", "new", "change", "at least", "at most", "verdict"
    };

    (void) context;
    return (struct tim_sheet_heading){ titles[column], NULL };
}

static struct tim_sheet_cell cell_of(const void *context, uint32_t row, size_t column)
{
    static const enum tim_style styles[TIM_STATUSES] = { [TIM_WORSE] = TIM_STYLE_BAD,
                                                         [TIM_BETTER] = TIM_STYLE_GOOD,
                                                         [TIM_UNCERTAIN] = TIM_STYLE_NOTABLE };

    const struct tim_comparison *comparison = context;
    const struct tim_change *change = &comparison->changes[row];
    if (column <= NEW)
        return tim_sheet_amount(&comparison->value, change->means[column]);
    if (column == LOW || column == HIGH)
        return (struct tim_sheet_cell){ .text = tim_readable_ratio(column == LOW ? change->low
                                                                                 : change->high) };
    struct tim_sheet_cell cell = { tim_readable_ratio(change->ratio), styles[change->status] };
    if (column == STATUS)
        snprintf(cell.text.number, sizeof cell.text.number, "%s",
                 tim_status_word(comparison, change->status));
    return cell;
}

static const char *name_of(const struct tim_profile *run)
{
    return run->processes.items->is_imported ? run->processes.items->command
                                             : run->processes.items->run;
}

/* A program that gives up early would pass for a faster one. */
static size_t count_failed(const struct tim_side *side)
{
    size_t failed = 0;
    for (size_t i = 0; i < side->runs.count; i++) {
        const struct tim_profile *run = side->runs.items[i];
        bool has_failed = false;
        for (size_t j = 0; j < run->outcomes.count; j++)
            has_failed |= run->outcomes.items[j]->code != 0;
        failed += has_failed;
    }
    return failed;
}

static void write_side(const struct tim_terminal *terminal, const char *lead,
                       const struct tim_side *side)
{
    char names[768] = "", left_out[160] = "", ranks[32] = "";
    size_t count = side->runs.count;
    for (size_t i = 0; i < count; i++)
        if (count <= MOST_NAMED_RUNS || i == 0 || i + 1 == count)
            snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s",
                     !i                         ? ""
                     : count <= MOST_NAMED_RUNS ? ", "
                                                : " to ",
                     name_of(side->runs.items[i]));
    if (side->different)
        snprintf(left_out, sizeof left_out,
                 "; left out %zu of another program, build or rank count", side->different);
    if (side->unfinished)
        snprintf(left_out + strlen(left_out), sizeof left_out - strlen(left_out),
                 "; left out %zu unfinished or unreadable", side->unfinished);
    if (tim_profile_rank_count(side->runs.items[0]) > 1)
        snprintf(ranks, sizeof ranks, " of %u ranks", tim_profile_rank_count(side->runs.items[0]));
    tim_terminal_paragraph(terminal, lead, "%zu run%s%s in %.200s%s: %s", count,
                           tim_plural(count, "s"), ranks, side->path, left_out, names);
    size_t failed = count_failed(side);
    if (failed)
        tim_terminal_paragraph(terminal, "Warning   ",
                               "%zu of those runs had an exit status other than 0", failed);
}

static size_t runs_to_add(const struct tim_comparison *comparison, enum tim_side_name side)
{
    return comparison->enough_runs -
           TIM_MIN(comparison->enough_runs, comparison->sides[side].runs.count);
}

static void write_verdict(const struct tim_terminal *terminal,
                          const struct tim_comparison *comparison)
{
    char remedy[128] = "No number of runs that is practical would do.";
    if (comparison->enough_runs)
        snprintf(
            remedy, sizeof remedy, "%zu more run%s of the base and %zu more of the new would do.",
            runs_to_add(comparison, TIM_BASE), tim_plural(runs_to_add(comparison, TIM_BASE), "s"),
            runs_to_add(comparison, TIM_NEW));
    size_t worse = comparison->tallies[TIM_WORSE];
    switch (comparison->verdict) {
    case TIM_PASS:
        tim_terminal_title(terminal, "No regression.");
        break;
    case TIM_REGRESSION:
        tim_terminal_title(terminal, "Regression: %zu region%s %s.", worse,
                           worse == 1 ? " is" : "s are", tim_status_word(comparison, TIM_WORSE));
        break;
    case TIM_TOO_FEW_RUNS:
        tim_terminal_title(terminal, "Inconclusive: each side needs %d runs. %s", TIM_FEWEST_RUNS,
                           remedy);
        break;
    case TIM_TOO_NOISY:
        tim_terminal_title(terminal, "Inconclusive: too noisy to detect a change of %g%%. %s",
                           100 * TIM_TIMES_THRESHOLD_TO_DETECT * comparison->threshold, remedy);
        break;
    default:
        tim_terminal_title(terminal, "Inconclusive: the sides have no%s region in common.",
                           comparison->match ? " matching" : "");
    }
}

static void write_tallies(const struct tim_terminal *terminal,
                          const struct tim_comparison *comparison)
{
    char list[256] = "";
    for (enum tim_status status = TIM_UNCHANGED; status < TIM_UNTESTED; status++)
        if (comparison->tallies[status])
            snprintf(list + strlen(list), sizeof list - strlen(list), "%s%zu %s", *list ? ", " : "",
                     comparison->tallies[status],
                     status ? tim_status_word(comparison, status) : "unchanged");
    tim_terminal_paragraph(terminal, "Regions   ", "%s", *list ? list : "none");
    size_t folded = comparison->joined.skipped.table.count;
    if (folded)
        tim_terminal_paragraph(terminal, "Folded    ",
                               "%zu function%s that some run switched off, into the callers",
                               folded, tim_plural(folded, "s"));
}

void tim_text_comparison(const struct tim_terminal *terminal, struct tim_comparison *comparison,
                         bool shows_all)
{
    struct tim_tree *tree = &comparison->joined.tree;
    struct tim_readable absolute =
        tim_readable_amount(&comparison->value, comparison->absolute_raw);
    write_side(terminal, "Base      ", &comparison->sides[TIM_BASE]);
    write_side(terminal, "New       ", &comparison->sides[TIM_NEW]);
    tim_terminal_paragraph(terminal, "Compared  ",
                           "%s %s; a change counts above %g%% and %s%s%s, with %g%% "
                           "confidence for all regions together",
                           comparison->metric, comparison->scope, 100 * comparison->threshold,
                           absolute.number, *absolute.unit ? " " : "", absolute.unit,
                           100 * TIM_CONFIDENCE);
    write_tallies(terminal, comparison);
    write_verdict(terminal, comparison);

    shows_all |= tree->rows.count - comparison->tallies[TIM_UNTESTED] <= MOST_ROWS_SHOWN_WHOLE;
    for (size_t row = 1; row < tree->rows.count; row++) {
        enum tim_status status = comparison->changes[row].status;
        tree->rows.items[row].is_hidden =
            status == TIM_UNTESTED || (status == TIM_UNCHANGED && !shows_all);
    }
    tim_tree_drop_hidden_rows(tree);
    if (!tree->rows.items[0].first_child)
        return;
    tim_emit_bytes(terminal->out, "\n", !terminal->markup);
    tim_text_sheet(terminal,
                   &(struct tim_sheet){ tree, COLUMNS, COLUMNS, comparison, heading_of, cell_of },
                   &(struct tim_table_marks){ 0 });
    tim_text_hidden_rows(terminal, tree);
}

static void write_json_side(struct tim_emitter *out, const struct tim_comparison *comparison,
                            enum tim_side_name name)
{
    const struct tim_side *side = &comparison->sides[name];
    tim_emit_text(out,
                  name == TIM_BASE ? ",\n \"base\": {\"runs\": [" : ",\n \"new\": {\"runs\": [");
    for (size_t i = 0; i < side->runs.count; i++) {
        tim_emit_text(out, i ? ", " : "");
        tim_json_string(out, name_of(side->runs.items[i]));
    }
    tim_emit_text(out, "], \"left_out\": ");
    tim_json_unsigned(out, side->different + side->unfinished);
    tim_member_count(out, "failed", count_failed(side));
    if (comparison->enough_runs)
        tim_member_count(out, "more_runs", runs_to_add(comparison, name));
    tim_emit_char(out, '}');
}

void tim_json_comparison(struct tim_emitter *out, const struct tim_comparison *comparison)
{
    static const char *const statuses[] = { "unchanged", "worse", "better", "uncertain",
                                            "noisy",     "added", "removed" };

    struct tim_display display;
    tim_default_display_of(&comparison->value, &display);
    tim_emit_text(out, "{\"format\": 1, \"verdict\": ");
    tim_json_string(out, comparison->verdict == TIM_PASS         ? "pass"
                         : comparison->verdict == TIM_REGRESSION ? "regression"
                                                                 : "inconclusive");
    tim_member_text(out, "component", comparison->metric);
    tim_member_text(out, "unit", display.unit);
    tim_member_real(out, "threshold_percent", 100 * comparison->threshold);
    tim_member_real(out, "absolute", comparison->absolute_raw / display.unit_size);
    tim_member_real(out, "confidence", TIM_CONFIDENCE);
    write_json_side(out, comparison, TIM_BASE);
    write_json_side(out, comparison, TIM_NEW);
    tim_emit_text(out, ",\n \"rows\": [");
    struct tim_path path = { 0 };
    const char *opening = "\n  {";
    for (uint32_t row = 0; (row = tim_path_next(&path, &comparison->joined.tree, row, out));) {
        const struct tim_change *change = &comparison->changes[row];
        if (change->status == TIM_UNTESTED)
            continue;
        tim_emit_text(out, opening);
        opening = ",\n  {";
        tim_json_path(out, &path);
        tim_member_text(out, "status", statuses[change->status]);
        tim_member_real(out, "base", change->means[TIM_BASE] / display.unit_size);
        tim_member_real(out, "new", change->means[TIM_NEW] / display.unit_size);
        tim_member_real(out, "change_percent", 100 * (change->ratio - 1));
        tim_member_real(out, "low_percent", 100 * (change->low - 1));
        tim_member_real(out, "high_percent", 100 * (change->high - 1));
        tim_emit_char(out, '}');
    }
    tim_emit_text(out, "]}\n");
}
