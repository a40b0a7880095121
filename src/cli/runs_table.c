/* The table that `timemory runs` prints. */
#include "cli/runs.h"

#include <stdio.h>

#include "report/formats/outcome_text.h"

#define CELL_SIZE (TIM_NUMBER_SIZE + 16)
#define WIDEST_LABEL 40
#define NARROWEST_COMMAND 24

enum column {
    RUN,
    STARTED,
    STATE,
    ELAPSED,
    CPU,
    MEMORY,
    LABEL,
    COMMAND,
    COLUMNS
};

struct line {
    const char *cells[COLUMNS];
    char own[COLUMNS][CELL_SIZE];
};

static const char *state_of(const struct tim_stored_run *run, char text[CELL_SIZE])
{
    if (run->liveness == TIM_IS_ALIVE)
        return "running";
    if (run->liveness == TIM_IS_ELSEWHERE)
        return "unknown";
    if (run->unread)
        return "unreadable";
    if (run->outcome.ending == TIM_ENDING_UNKNOWN)
        return run->unfinished || run->has_outcome ? "killed" : "finished";
    if (run->outcome.ending >= TIM_ENDING_DETACHED)
        return run->outcome.ending == TIM_ENDING_DETACHED ? "detached" : "ended";
    snprintf(text, CELL_SIZE, "%s %d", run->outcome.ending == TIM_ENDING_EXIT ? "exit" : "signal",
             run->outcome.code);
    return text;
}

static void set_figure(struct line *line, enum column column, struct tim_readable figure)
{
    snprintf(line->own[column], CELL_SIZE, "%s%s%s", figure.number, *figure.unit ? " " : "",
             figure.unit);
    line->cells[column] = line->own[column];
}

/* Line 0 is the heading. */
static void fill_line(struct line *line, const struct tim_stored_runs *stored, size_t number)
{
    *line = (struct line){ .cells = { "run", "started", "state", "elapsed", "CPU", "memory",
                                      "label", "command" } };
    if (number == 0)
        return;
    const struct tim_stored_run *run = &stored->runs.items[number - 1];
    const struct tim_outcome *outcome = &run->outcome;
    *line = (struct line){ .cells = { run->name, "-", "", "-", "-", "-",
                                      *outcome->label ? outcome->label : "-", outcome->command } };
    line->cells[STATE] = state_of(run, line->own[STATE]);
    if (run->processes == 0)
        return;
    set_figure(
        line, STARTED,
        tim_readable_amount(&(struct timemory_value){ .quantity = TIMEMORY_QUANTITY_INSTANT },
                            (double) run->started_ns));
    if (outcome->ending != TIM_ENDING_UNKNOWN) {
        set_figure(line, ELAPSED, tim_readable_duration((double) outcome->elapsed_ns));
        set_figure(line, CPU,
                   tim_readable_duration((double) outcome->user_ns + (double) outcome->system_ns));
        set_figure(line, MEMORY, tim_readable_bytes((double) outcome->peak_bytes));
    } else if (run->liveness == TIM_IS_GONE && !run->has_outcome) {
        set_figure(line, ELAPSED,
                   tim_readable_duration((double) run->ended_ns - (double) run->started_ns));
    }
}

static void write_line(const struct tim_terminal *terminal, const struct line *line,
                       const int widths[COLUMNS])
{
    int used = 0;
    for (int column = 0; column < COMMAND; column++) {
        const char *cell = line->cells[column];
        bool is_figure = column >= ELAPSED && column <= MEMORY;
        int before = is_figure ? widths[column] - (int) strlen(cell) : 0;
        tim_emit_repeat(terminal->out, ' ', (size_t) before);
        int width = tim_terminal_write(terminal, cell, strlen(cell), widths[column]);
        tim_emit_repeat(terminal->out, ' ', (size_t) (widths[column] - before - width) + 2);
        used += widths[column] + 2;
    }
    tim_terminal_write(terminal, line->cells[COMMAND], strlen(line->cells[COMMAND]),
                       TIM_MAX(terminal->width - used, NARROWEST_COMMAND));
    tim_emit_char(terminal->out, '\n');
}

void tim_stored_runs_list(const struct tim_terminal *terminal, const struct tim_stored_runs *stored)
{
    struct line line;
    int widths[COLUMNS] = { 0 };
    for (size_t number = 0; number <= stored->runs.count; number++) {
        fill_line(&line, stored, number);
        for (int column = 0; column < COMMAND; column++) {
            const char *cell = line.cells[column];
            widths[column] =
                TIM_MAX(widths[column], tim_terminal_measure(terminal, cell, strlen(cell)));
        }
    }
    widths[LABEL] = TIM_MIN(widths[LABEL], WIDEST_LABEL);
    for (size_t number = 0; number <= stored->runs.count; number++) {
        fill_line(&line, stored, number);
        write_line(terminal, &line, widths);
    }
}
