/* Writes a listing: as a grid, with a line for each cell, or as Markdown. */
#include <ctype.h>
#include <stdlib.h>

#include "base/utf8.h"
#include "cli/listing.h"

#define COLOUR "\x1b[1;31m"
#define PLAIN "\x1b[0m"
/* Longer words, such as paths, are broken sooner than give up the grid. */
#define LONGEST_WHOLE_WORD 36

struct grid {
    const struct tim_terminal *terminal;
    const struct tim_listing_style *style;
    int column_count;
    int widths[TIM_MOST_COLUMNS];
    int word_widths[TIM_MOST_COLUMNS];
};

/* A cell that is being written, line by line. */
struct cell {
    const char *text;
    size_t at;
    bool *matched; /* for each byte; NULL without colour */
};

static size_t character_size(const char *text)
{
    uint32_t code;
    size_t size = tim_utf8_decode(text, strnlen(text, 4), &code);
    return TIM_MAX(size, 1);
}

static void make_room(struct grid *grid, int column, const char *text)
{
    int limit = grid->style->cell_limit ? grid->style->cell_limit : INT_MAX;
    int width = tim_terminal_measure(grid->terminal, text, strlen(text));
    grid->widths[column] = TIM_MAX(grid->widths[column], TIM_MIN(width, limit));
    limit = TIM_MIN(limit, LONGEST_WHOLE_WORD);
    while (*(text += strspn(text, " "))) {
        size_t length = strcspn(text, " ");
        width = tim_terminal_measure(grid->terminal, text, length);
        grid->word_widths[column] = TIM_MAX(grid->word_widths[column], TIM_MIN(width, limit));
        text += length;
    }
}

/* Narrows the widest columns until the line fits, or none is wider than its entry in `least`. */
static bool narrow(struct grid *grid, const int *least)
{
    int limit = grid->style->line_limit;
    if (!limit)
        return true;
    int total = 1;
    for (int i = 0; i < grid->column_count; i++) {
        grid->widths[i] = TIM_MIN(grid->widths[i], limit);
        total += grid->widths[i] + 3;
    }
    for (; total > limit; total--) {
        int widest = -1;
        for (int i = 0; i < grid->column_count; i++)
            if (grid->widths[i] > TIM_MAX(least[i], 1) &&
                (widest < 0 || grid->widths[i] >= grid->widths[widest]))
                widest = i;
        if (widest < 0)
            return false;
        grid->widths[widest]--;
    }
    return true;
}

static void force_to_fit(struct grid *grid)
{
    if (!narrow(grid, grid->word_widths))
        narrow(grid, (const int[TIM_MOST_COLUMNS]){ 0 });
}

static bool *find_matches(const struct tim_listing_style *style, const char *text)
{
    size_t length = strlen(text);
    bool *matched = calloc(length + 1, sizeof *matched);
    for (size_t i = 0; matched && i < style->pattern_count; i++) {
        regmatch_t match;
        for (size_t at = 0; at < length; at += (size_t) TIM_MAX(match.rm_eo, 1)) {
            if (regexec(&style->patterns[i], text + at, 1, &match, at ? REG_NOTBOL : 0) != 0)
                break;
            memset(matched + at + match.rm_so, true, (size_t) (match.rm_eo - match.rm_so));
        }
    }
    return matched;
}

/* How many bytes go on one line: up to a space if possible, and at least one character. */
static size_t line_size(const struct tim_terminal *terminal, const char *text, int room)
{
    size_t at = 0, last_space = 0;
    while (text[at]) {
        size_t size = character_size(text + at);
        if (text[at] == ' ')
            last_space = at;
        room -= tim_terminal_measure(terminal, text + at, size);
        if (room < 0 && at > 0)
            return last_space ? last_space : at;
        at += size;
    }
    return at;
}

static void write_line_of_cell(const struct tim_terminal *terminal, struct cell *cell, int room)
{
    size_t end = cell->at + line_size(terminal, cell->text + cell->at, room);
    while (cell->at < end) {
        bool coloured = cell->matched && cell->matched[cell->at];
        size_t stop = cell->at;
        while (stop < end && coloured == (cell->matched && cell->matched[stop]))
            stop += character_size(cell->text + stop);
        tim_emit_text(terminal->out, coloured ? COLOUR : "");
        room -= tim_terminal_write(terminal, cell->text + cell->at, stop - cell->at, room);
        tim_emit_text(terminal->out, coloured ? PLAIN : "");
        cell->at = stop;
    }
    cell->at += strspn(cell->text + cell->at, " ");
    tim_emit_repeat(terminal->out, ' ', (size_t) room);
}

/* The columns before `first_datum` hold headings, which get no colour. */
static void write_row(const struct grid *grid, const struct tim_listing_row *row, int first_datum)
{
    struct cell cells[TIM_MOST_COLUMNS] = { 0 };
    for (int i = 0; i < grid->column_count; i++) {
        cells[i].text = row->cells[i];
        if (grid->style->highlight && i >= first_datum)
            cells[i].matched = find_matches(grid->style, row->cells[i]);
    }
    for (bool more = true; more;) {
        more = false;
        for (int i = 0; i < grid->column_count; i++) {
            tim_emit_text(grid->terminal->out, i ? " | " : "| ");
            write_line_of_cell(grid->terminal, &cells[i], grid->widths[i]);
            more = more || cells[i].text[cells[i].at];
        }
        tim_emit_text(grid->terminal->out, " |\n");
    }
    for (int i = 0; i < grid->column_count; i++)
        free(cells[i].matched);
}

static void write_rule(const struct grid *grid)
{
    for (int i = 0; i < grid->column_count; i++) {
        tim_emit_char(grid->terminal->out, '|');
        tim_emit_repeat(grid->terminal->out, '-', (size_t) grid->widths[i] + 2);
    }
    tim_emit_text(grid->terminal->out, "|\n");
}

static void write_line_per_cell(const struct tim_listing *listing, struct grid *grid)
{
    for (int column = 0; column < listing->column_count; column++) {
        make_room(grid, 0, listing->headings.cells[column]);
        for (size_t i = 0; i < listing->rows.count; i++)
            make_room(grid, 1, listing->rows.items[i].cells[column]);
    }
    force_to_fit(grid);
    write_rule(grid);
    for (size_t i = 0; i < listing->rows.count; i++) {
        for (int column = 0; column < listing->column_count; column++) {
            struct tim_listing_row pair = { { listing->headings.cells[column],
                                              listing->rows.items[i].cells[column] } };
            if (pair.cells[1][0])
                write_row(grid, &pair, 1);
        }
        write_rule(grid);
    }
}

static bool is_markup(const char *text, size_t at)
{
    if (text[at] == '_') /* inside a word it is none */
        return !at || !isalnum((unsigned char) text[at - 1]) ||
               !isalnum((unsigned char) text[at + 1]);
    return strchr("\\|`*[]<>&~$", text[at]) != NULL;
}

static void write_markdown_row(const struct tim_terminal *terminal,
                               const struct tim_listing_row *row, int column_count)
{
    for (int i = 0; i < column_count; i++) {
        tim_emit_text(terminal->out, i ? " | " : "| ");
        const char *text = row->cells[i];
        for (size_t at = 0, size; text[at]; at += size) {
            size = character_size(text + at);
            tim_emit_text(terminal->out, is_markup(text, at) ? "\\" : "");
            tim_terminal_write(terminal, text + at, size, INT_MAX);
        }
    }
    tim_emit_text(terminal->out, " |\n");
}

static void write_markdown(const struct tim_listing *listing, const struct tim_terminal *terminal)
{
    write_markdown_row(terminal, &listing->headings, listing->column_count);
    for (int i = 0; i < listing->column_count; i++)
        tim_emit_text(terminal->out, "|---");
    tim_emit_text(terminal->out, "|\n");
    for (size_t i = 0; i < listing->rows.count; i++)
        write_markdown_row(terminal, &listing->rows.items[i], listing->column_count);
}

void tim_listing_write(const struct tim_listing *listing, const struct tim_listing_style *style,
                       const struct tim_terminal *terminal)
{
    if (style->markdown) {
        write_markdown(listing, terminal);
        return;
    }
    struct grid grid = { terminal, style, .column_count = listing->column_count };
    for (int column = 0; column < listing->column_count; column++) {
        make_room(&grid, column, listing->headings.cells[column]);
        for (size_t i = 0; i < listing->rows.count; i++)
            make_room(&grid, column, listing->rows.items[i].cells[column]);
    }
    if (!narrow(&grid, grid.word_widths) && listing->column_count > 2 && listing->rows.count) {
        write_line_per_cell(listing, &(struct grid){ terminal, style, .column_count = 2 });
        return;
    }
    force_to_fit(&grid);
    write_rule(&grid);
    write_row(&grid, &listing->headings, listing->column_count);
    write_rule(&grid);
    for (size_t i = 0; i < listing->rows.count; i++)
        write_row(&grid, &listing->rows.items[i], 0);
    if (listing->rows.count)
        write_rule(&grid);
}
