#include "report/formats/samples_text.h"

#include <stdio.h>

#include "report/formats/function_name.h"
#include "report/formats/readable.h"
#include "report/formats/samples.h"

#define MOST_FUNCTIONS 15
#define MOST_LINES 25
#define MOST_FILES 5
#define FIGURES_WIDTH 19
#define GAP 2

struct table {
    const struct tim_terminal *terminal;
    const struct timemory_value *value;
    struct tim_hotspots hotspots;
    size_t shown;
};

static int find_spots(struct table *table, const struct tim_tree *tree, bool by_line, size_t most)
{
    table->value = &tree->component->values[0];
    int result = tim_hotspots_find(&table->hotspots, tree->profile, tree->component, by_line);
    table->shown = TIM_MIN(table->hotspots.spots.count, most);
    return result;
}

static void write_figures(const struct table *table, double self)
{
    struct tim_readable amount = tim_readable_amount(table->value, self);
    char text[3 * TIM_NUMBER_SIZE];
    snprintf(text, sizeof text, "%*s %-2s %6s  ", strlen(amount.unit) > 2 ? 6 : 7, amount.number,
             amount.unit, tim_readable_percent(100 * self / table->hotspots.total).number);
    tim_emit_text(table->terminal->out, text);
}

static int write_text(const struct table *table, const char *text, int room)
{
    return tim_terminal_write(table->terminal, text, strlen(text), room);
}

static int measure(const struct table *table, const char *text)
{
    return tim_terminal_measure(table->terminal, text, strlen(text));
}

static void pad(const struct table *table, int width)
{
    tim_emit_repeat(table->terminal->out, ' ', (size_t) TIM_MAX(width, 0));
}

/* The columns after the two of figures. */
static void write_titles(const struct table *table, const char *const *titles, const int *widths,
                         size_t count)
{
    struct tim_emitter *out = table->terminal->out;
    tim_emit_text(out, "      self  share  ");
    for (size_t i = 0; i < count; i++) {
        int width = write_text(table, titles[i], widths[i]);
        pad(table, i + 1 < count ? widths[i] - width + GAP : 0);
    }
    tim_emit_char(out, '\n');
    for (size_t i = 0; i < count + 2; i++) {
        pad(table, i > 0 ? GAP : 0);
        for (int left = i == 0 ? 10 : i == 1 ? 5 : widths[i - 2]; left > 0; left--)
            tim_emit_text(out, table->terminal->symbols->rule);
    }
    tim_emit_char(out, '\n');
}

static void write_rest(const struct table *table)
{
    const struct tim_hotspots *hotspots = &table->hotspots;
    double rest = 0;
    for (size_t i = table->shown; i < hotspots->spots.count; i++)
        rest += hotspots->spots.items[i].self;
    if (table->shown == hotspots->spots.count)
        return;
    write_figures(table, rest);
    tim_emit_char(table->terminal->out, '(');
    tim_emit_text(table->terminal->out,
                  tim_readable_count(hotspots->spots.count - table->shown).number);
    tim_emit_text(table->terminal->out, " more)\n");
}

static int widest_function(const struct table *table, int room)
{
    int width = (int) strlen("function");
    for (size_t i = 0; i < table->shown; i++)
        width = TIM_MAX(width, measure(table, table->hotspots.spots.items[i].place.function->text));
    return TIM_MIN(width, room);
}

int tim_text_hot_functions(const struct tim_terminal *terminal, const struct tim_tree *tree)
{
    struct table table = { .terminal = terminal };
    int result = find_spots(&table, tree, false, MOST_FUNCTIONS);
    if (result == 0) {
        int width = widest_function(&table, terminal->width - FIGURES_WIDTH);
        write_titles(&table, (const char *[]){ "function" }, &width, 1);
        for (size_t i = 0; i < table.shown; i++) {
            write_figures(&table, table.hotspots.spots.items[i].self);
            tim_terminal_write_function(terminal, table.hotspots.spots.items[i].place.function,
                                        width);
            tim_emit_char(terminal->out, '\n');
        }
        write_rest(&table);
    }
    TIM_ARRAY_FREE(table.hotspots.spots);
    return result;
}

struct line_name {
    char text[NAME_MAX + 16];
};

static struct line_name name_line(const struct tim_source_frame *place)
{
    struct line_name name = { "-" };
    if (place->file) {
        const char *slash = strrchr(place->file->text, '/');
        snprintf(name.text, sizeof name.text, "%.*s:%u", NAME_MAX,
                 slash ? slash + 1 : place->file->text, place->line);
    }
    return name;
}

static void write_lines(const struct table *table, const char *const *texts)
{
    const struct tim_hotspot *spots = table->hotspots.spots.items;
    int room = table->terminal->width - FIGURES_WIDTH;
    int widths[3] = { (int) strlen("line") };
    bool lacks_lines = false;
    for (size_t i = 0; i < table->shown; i++) {
        widths[0] = TIM_MAX(widths[0], measure(table, name_line(&spots[i].place).text));
        if (texts[i])
            widths[2] =
                TIM_MAX(TIM_MAX(widths[2], measure(table, texts[i])), (int) strlen("source"));
        lacks_lines |= !spots[i].place.file;
    }
    widths[0] = TIM_MIN(widths[0], widths[2] ? room / 4 : room / 2);
    room -= widths[0] + GAP + (widths[2] ? GAP : 0);
    widths[1] = widest_function(table, TIM_MAX(room - widths[2], room * 2 / 5));
    widths[2] = TIM_MIN(widths[2], room - widths[1]);
    write_titles(table, (const char *[]){ "line", "function", "source" }, widths,
                 widths[2] > 0 ? 3 : 2);

    for (size_t i = 0; i < table->shown; i++) {
        write_figures(table, spots[i].self);
        pad(table, widths[0] + GAP - write_text(table, name_line(&spots[i].place).text, widths[0]));
        int width =
            tim_terminal_write_function(table->terminal, spots[i].place.function, widths[1]);
        if (texts[i] && *texts[i] && widths[2] > 0) {
            pad(table, widths[1] + GAP - width);
            write_text(table, texts[i], widths[2]);
        }
        tim_emit_char(table->terminal->out, '\n');
    }
    write_rest(table);
    if (lacks_lines)
        tim_terminal_paragraph(table->terminal, "",
                               "Lines (-) need code that is compiled with -g.");
}

int tim_text_hot_lines(const struct tim_terminal *terminal, const struct tim_tree *tree)
{
    struct table table = { .terminal = terminal };
    struct tim_source_lines lines = { 0 };
    int result = find_spots(&table, tree, true, MOST_LINES);
    if (result == 0)
        result =
            tim_source_lines_read(&lines, tree->profile, table.hotspots.spots.items, table.shown);
    if (result == 0)
        write_lines(&table, lines.texts);
    tim_arena_free(&lines.arena);
    TIM_ARRAY_FREE(table.hotspots.spots);
    return result;
}

struct notes {
    const struct tim_terminal *terminal;
    const char *before;
    const char *lead;
    int count;
};

static void note_file(const struct tim_code_file *file, void *context)
{
    struct notes *notes = context;
    if (notes->count++ == 0)
        tim_emit_text(notes->terminal->out, notes->before);
    if (notes->count <= MOST_FILES)
        tim_terminal_paragraph(notes->terminal, notes->lead,
                               "%.500s %s, so its functions have no names.", file->record->path,
                               file->problem);
}

int tim_text_unnamed_files(const struct tim_terminal *terminal, const struct tim_profile *profile,
                           const char *before, const char *lead)
{
    struct notes notes = { terminal, before, lead, 0 };
    int result = tim_each_unnamed_file(profile, note_file, &notes);
    if (notes.count > MOST_FILES)
        tim_terminal_paragraph(terminal, lead, "Nor have those of %d more.",
                               notes.count - MOST_FILES);
    return result < 0 ? result : notes.count;
}
