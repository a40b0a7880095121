#include "report/formats/text_table.h"

#include <math.h>
#include <stdio.h>
#include <timemory/enum.h>

#include "report/formats/function_name.h"
#include "report/formats/owners.h"
#include "report/formats/readable.h"
#include "report/formats/samples.h"

#define LABEL_TITLE "region"
#define LEAST_LABEL_ROOM 18 /* columns are dropped to keep this much */
#define GOOD_LABEL_ROOM 32  /* spacing is given up to get this much */
#define MOST_LEVELS 64      /* that are drawn, however wide the terminal */
#define LEVEL_WIDTH 2
#define DEPTH_FORMAT "[%d] "
#define LEAST_LABEL_WIDTH 3
#define SHARE_WITH_OVERHANG 1.05

/* What it makes sense to say about a value. */
enum kind {
    AMOUNT = 1,   /* laps add up, and every row ran on one thread */
    THREADED = 2, /* the same, but some row adds up several threads */
    RATIO = 4,
    LEVEL = 8,  /* a reading, such as a size, whose sum means nothing */
    TALLY = 16, /* a reading whose laps add up, though not into the parent's */
    INSTANT = 32,
    ANY = 63,
    SAMPLED = 64, /* an amount whose laps are samples, which say nothing one by one */
};

enum figure {
    RANK,
    PID,
    THREAD,
    COUNT,
    SLOWEST,
    SHARE,
    THREADS,
    SUM,
    SELF,
    MIN,
    MEAN,
    MAX,
    P50,
    P99
};

struct column {
    enum figure figure;
    unsigned kinds;
    const char *title;
    const char *group; /* the title over its neighbours of the same group */
    int spare;         /* on a narrow terminal the highest go first; 0 always stays */
};

static const char slowest_thread[] = "slowest thread";
static const char all_threads[] = "sum over N threads";
static const char one_lap[] = "per lap";

static const struct column all_columns[] = {
    { RANK, ANY, "rank", NULL, 0 },
    { PID, ANY, "pid", NULL, 0 },
    { THREAD, ANY, "thread", NULL, 0 },
    { COUNT, ANY, "count", NULL, 1 },
    { SLOWEST, AMOUNT, "total", NULL, 0 },
    { SELF, AMOUNT, "self", NULL, 3 },
    { SHARE, AMOUNT, "share", NULL, 2 },
    { SLOWEST, THREADED, "total", slowest_thread, 0 },
    { SHARE, THREADED, "share", slowest_thread, 0 },
    { THREADS, THREADED, "N", all_threads, 3 },
    { SUM, THREADED, "total", all_threads, 3 },
    { SELF, THREADED, "self", all_threads, 3 },
    { SUM, RATIO, "overall", NULL, 0 },
    { SELF, RATIO, "self", NULL, 3 },
    { MIN, LEVEL, "min", NULL, 3 },
    { MEAN, LEVEL, "mean", NULL, 2 },
    { MAX, LEVEL, "max", NULL, 0 },
    { SUM, TALLY, "total", NULL, 0 },
    { MIN, INSTANT, "first", NULL, 0 },
    { MAX, INSTANT, "last", NULL, 3 },
    { SUM, SAMPLED, "total", NULL, 0 },
    { SHARE, SAMPLED, "share", NULL, 2 },
    { SELF, SAMPLED, "self", NULL, 1 },
    { P50, ANY & ~INSTANT, "median", one_lap, 4 },
    { P99, ANY & ~INSTANT, "p99", one_lap, 5 },
};
#define MOST_SPARE 5

/* From roomy to tight. */
static const struct spacing {
    int between_columns;
    int before_unit;
} spacings[] = { { 2, 1 }, { 2, 0 }, { 1, 0 } };

/* A column in use. Numbers line up on the right, and their units on the left. */
struct slot {
    const struct column *column;
    int number_width;
    int unit_width;
    int width;
    int gap; /* before it */
};

struct table {
    const struct tim_terminal *terminal;
    const struct tim_tree *tree;
    uint32_t value;
    struct tim_table_marks *marks;
    enum kind kind;
    double whole; /* what shares are shares of */

    struct slot slots[TIM_COUNT_OF(all_columns)];
    size_t slot_count;
    struct spacing spacing;
    int label_width;   /* with indentation and marks */
    int longest_label; /* without indentation */
    int deepest;
    int levels;                  /* how many are drawn */
    bool continues[MOST_LEVELS]; /* whether the current row's ancestor has a later sibling */
};

struct cell {
    struct tim_readable text;
    bool at_least;
};

static const struct timemory_value *value_of(const struct table *table)
{
    return &table->tree->component->values[table->value];
}

static bool is_elapsed(const struct table *table)
{
    return value_of(table)->rule == TIMEMORY_RULE_ELAPSED;
}

/* Finds the kind, and the whole of any amount but elapsed time: that of the outermost regions. */
static void classify(struct table *table)
{
    const struct timemory_value *value = value_of(table);
    if (tim_component_is_sampled(table->tree->component)) {
        table->kind = SAMPLED;
        table->whole = tim_sampled_total(table->tree, table->value);
        return;
    }
    if (value->quantity == TIMEMORY_QUANTITY_INSTANT)
        table->kind = INSTANT;
    else if (value->rule == TIMEMORY_RULE_RATIO)
        table->kind = RATIO;
    else if (value->merge != TIMEMORY_MERGE_SUM)
        table->kind = LEVEL;
    else if (value->rule == TIMEMORY_RULE_AT_START || value->rule == TIMEMORY_RULE_AT_STOP ||
             table->tree->component->flags & TIMEMORY_TRACKS_DATA)
        table->kind = table->tree->component->flags & TIMEMORY_HIDE_SUM ? LEVEL : TALLY;
    else if (table->tree->component->enumerator == TIMEMORY_MEMORY_ALLOCATIONS_idx)
        table->kind = TALLY; /* a parent may free what its child left, and (process) holds all */
    else
        table->kind = AMOUNT;
    if (table->kind != AMOUNT)
        return;

    for (uint32_t row = 0; (row = tim_tree_next(table->tree, row));) {
        struct tim_figures figures;
        tim_tree_figures(table->tree, row, table->value, &figures);
        if (figures.threads > 1)
            table->kind = THREADED;
        if (!is_elapsed(table) && table->tree->rows.items[row].depth == 0 &&
            !tim_tree_row_holds_frees(table->tree, row))
            table->whole += TIM_MAX(figures.slowest, 0);
    }
}

static bool applies(const struct table *table, const struct column *column)
{
    enum tim_grouping grouping = table->tree->grouping;
    switch (column->figure) {
    case RANK:
        return grouping == TIM_BY_RANK;
    case PID:
        return grouping == TIM_BY_PROCESS ||
               (grouping == TIM_BY_THREAD && table->tree->profile->processes.count > 1);
    case THREAD:
        return grouping == TIM_BY_THREAD;
    default:
        return column->kinds & table->kind;
    }
}

static struct cell word_cell(const char *word)
{
    struct cell cell = { .text.unit = "" };
    memcpy(cell.text.number, word, strlen(word));
    return cell;
}

static struct cell id_cell(int64_t id)
{
    struct cell cell = { .text.unit = "" };
    *tim_format_signed(cell.text.number, id) = '\0';
    return cell;
}

static struct cell amount_cell(const struct table *table, bool known, double raw, bool at_least)
{
    if (!known || isnan(raw))
        return word_cell("-");
    return (struct cell){ tim_readable_amount(value_of(table), raw), at_least };
}

/* Laps that began long before a span are no share of it. */
static bool outlasts_span(const struct table *table, const struct tim_figures *figures)
{
    return table->tree->profile->timeline.is_narrowed && is_elapsed(table) &&
           figures->slowest > SHARE_WITH_OVERHANG * table->whole;
}

static struct cell cell_of(const struct table *table, uint32_t index,
                           const struct tim_figures *figures, enum figure figure)
{
    const struct tim_row *row = &table->tree->rows.items[index];
    struct tim_owner owner = tim_row_owner(table->tree, index);
    bool lapped = row->count > 0;
    bool running = row->open > 0 && is_elapsed(table);
    bool known = lapped || running;
    double part = table->kind == SAMPLED ? figures->total : figures->slowest;
    switch (figure) {
    case RANK:
        return id_cell(owner.rank);
    case PID:
        return id_cell(owner.pid);
    case THREAD:
        return owner.thread == TIM_OTHER_THREADS ? word_cell("others") : id_cell(owner.thread);
    case COUNT:
        return row->is_unknown ? word_cell("-")
                               : (struct cell){ .text = tim_readable_count(row->count) };
    case THREADS:
        return (struct cell){ .text = tim_readable_count(figures->threads) };
    case SHARE:
        if (!known || table->whole <= 0 || !(part >= 0) || outlasts_span(table, figures))
            return word_cell("-");
        return (struct cell){ .text = tim_readable_percent(100 * part / table->whole) };
    case SLOWEST:
        return amount_cell(table, known, figures->slowest, running);
    case SUM:
        return amount_cell(table, known, figures->total + figures->open_at_least, running);
    case SELF:
        if (table->kind == SAMPLED && figures->self == 0)
            return word_cell(""); /* most rows are only callers */
        return amount_cell(table, known, figures->self, running);
    case MIN:
        return amount_cell(table, lapped, figures->min, false);
    case MEAN:
        return amount_cell(table, lapped, figures->mean, false);
    case MAX:
        return amount_cell(table, lapped, figures->max, false);
    default:
        return amount_cell(
            table, lapped,
            tim_tree_percentile(table->tree, index, table->value, figure == P50 ? 0.5 : 0.99),
            false);
    }
}

static int number_width(const struct table *table, const struct cell *cell)
{
    const char *mark = cell->at_least ? table->terminal->symbols->at_least : "";
    return tim_terminal_measure(table->terminal, mark, strlen(mark)) +
           (int) strlen(cell->text.number);
}

/* What follows the label. Returns its width. */
static int open_mark(const struct tim_row *row, char mark[static 24])
{
    if (row->open > 1)
        return snprintf(mark, 24, " (%u open)", row->open);
    return (int) (stpcpy(mark, row->open ? " (open)" : "") - mark);
}

static void measure(struct table *table)
{
    table->label_width = (int) strlen(LABEL_TITLE);
    for (uint32_t index = 0; (index = tim_tree_next(table->tree, index));) {
        const struct tim_row *row = &table->tree->rows.items[index];
        char mark[24];
        int width = open_mark(row, mark) +
                    tim_terminal_measure(table->terminal, row->label->text, row->label->length);
        table->longest_label = TIM_MAX(table->longest_label, width);
        table->deepest = TIM_MAX(table->deepest, (int) row->depth);
        table->label_width = TIM_MAX(table->label_width, LEVEL_WIDTH * (int) row->depth + width);

        struct tim_figures figures;
        tim_tree_figures(table->tree, index, table->value, &figures);
        for (struct slot *slot = table->slots; slot < table->slots + table->slot_count; slot++) {
            struct cell cell = cell_of(table, index, &figures, slot->column->figure);
            int number = number_width(table, &cell), unit = (int) strlen(cell.text.unit);
            slot->number_width = TIM_MAX(slot->number_width, number);
            slot->unit_width = TIM_MAX(slot->unit_width, unit);
        }
    }
}

/* The columns kept for a unit, with the space before it. */
static int unit_room(const struct table *table, const struct slot *slot)
{
    return slot->unit_width + (slot->unit_width > 0 ? table->spacing.before_unit : 0);
}

static const char *group_of(const struct table *table, size_t slot)
{
    bool grouped = table->kind == THREADED && slot < table->slot_count;
    return grouped ? table->slots[slot].column->group : NULL;
}

/* The width of the group that starts at `first`, with its last slot in *last. */
static int group_width(const struct table *table, size_t first, size_t *last)
{
    int width = table->slots[first].width;
    const char *group = group_of(table, first);
    for (*last = first; group && group_of(table, *last + 1) == group; ++*last)
        width += table->slots[*last + 1].gap + table->slots[*last + 1].width;
    return width;
}

/* Sizes the columns, and returns the room that they leave for labels. */
static int arrange(struct table *table)
{
    for (size_t i = 0; i < table->slot_count; i++) {
        struct slot *slot = &table->slots[i];
        bool starts_group = i > 0 && group_of(table, i) != group_of(table, i - 1);
        slot->gap = table->spacing.between_columns + starts_group;
        slot->width =
            TIM_MAX(slot->number_width + unit_room(table, slot), (int) strlen(slot->column->title));
    }
    int room = table->terminal->width;
    for (size_t first = 0, last; first < table->slot_count; first = last + 1) {
        const char *group = group_of(table, first);
        int width = group_width(table, first, &last);
        int lack = TIM_MAX((group ? (int) strlen(group) : 0) - width, 0);
        table->slots[first].width += lack;
        room -= table->slots[first].gap + width + lack;
    }
    return room;
}

static void drop_columns(struct table *table, int spare)
{
    size_t kept = 0;
    for (size_t i = 0; i < table->slot_count; i++)
        if (table->slots[i].column->spare != spare)
            table->slots[kept++] = table->slots[i];
    table->slot_count = kept;
}

static void fit(struct table *table)
{
    int wanted = table->label_width, room = 0;
    for (size_t i = 0; i < TIM_COUNT_OF(spacings) && room < TIM_MIN(wanted, GOOD_LABEL_ROOM); i++) {
        table->spacing = spacings[i];
        room = arrange(table);
    }
    for (int spare = MOST_SPARE; spare > 0 && room < TIM_MIN(wanted, LEAST_LABEL_ROOM); spare--) {
        drop_columns(table, spare);
        room = arrange(table);
    }
    table->label_width = TIM_MAX(TIM_MIN(wanted, room), (int) strlen(LABEL_TITLE));

    /* Indentation takes what the labels leave, or up to half of their room if they must be cut. */
    int indentation = TIM_MAX(table->label_width - table->longest_label, table->label_width / 2);
    table->levels = table->deepest;
    if (table->deepest > MOST_LEVELS ||
        (wanted > room && LEVEL_WIDTH * table->deepest > indentation)) {
        indentation -= snprintf(NULL, 0, DEPTH_FORMAT, table->deepest);
        table->levels = TIM_MIN(TIM_MAX(indentation, 0) / LEVEL_WIDTH, MOST_LEVELS);
    }
}

static void pad(const struct table *table, int width)
{
    tim_emit_repeat(table->terminal->out, ' ', (size_t) TIM_MAX(width, 0));
}

static void draw_rule(const struct table *table, int width)
{
    for (; width > 0; width--)
        tim_emit_text(table->terminal->out, table->terminal->symbols->rule);
}

static void write_titles(const struct table *table)
{
    struct tim_emitter *out = table->terminal->out;
    if (table->kind == THREADED) {
        int blank = table->label_width;
        for (size_t first = 0, last; first < table->slot_count; first = last + 1) {
            const char *group = group_of(table, first);
            blank += table->slots[first].gap + group_width(table, first, &last);
            if (group) {
                pad(table, blank - (int) strlen(group));
                tim_emit_text(out, group);
                blank = 0;
            }
        }
        tim_emit_char(out, '\n');
    }

    tim_emit_text(out, LABEL_TITLE);
    pad(table, table->label_width - (int) strlen(LABEL_TITLE));
    for (const struct slot *slot = table->slots; slot < table->slots + table->slot_count; slot++) {
        pad(table, slot->gap + slot->width - (int) strlen(slot->column->title));
        tim_emit_text(out, slot->column->title);
    }
    tim_emit_char(out, '\n');

    draw_rule(table, table->label_width);
    for (size_t first = 0, last; first < table->slot_count; first = last + 1) {
        pad(table, table->slots[first].gap);
        draw_rule(table, group_width(table, first, &last));
    }
    tim_emit_char(out, '\n');
}

/* Both return the width written. */
static int write_indentation(struct table *table, const struct tim_row *row)
{
    struct tim_emitter *out = table->terminal->out;
    const struct tim_symbols *symbols = table->terminal->symbols;
    int depth = (int) row->depth;
    if (depth == 0)
        return 0;
    int trunks = TIM_MIN(depth - 1, table->levels);
    for (int level = 0; level < trunks; level++)
        tim_emit_text(out, table->continues[level] ? symbols->trunk : "  ");
    if (depth <= table->levels) {
        table->continues[depth - 1] = row->next_sibling != 0;
        tim_emit_text(out, row->next_sibling ? symbols->branch : symbols->last_branch);
        return depth * LEVEL_WIDTH;
    }

    table->marks->deep = true;
    char number[16];
    int width = snprintf(number, sizeof number, DEPTH_FORMAT, depth);
    tim_emit_text(out, number);
    return trunks * LEVEL_WIDTH + width;
}

static int write_label(struct table *table, const struct tim_row *row)
{
    char long_mark[24];
    const char *mark = long_mark;
    int width = write_indentation(table, row);
    int least = TIM_MIN((int) row->label->length, LEAST_LABEL_WIDTH);
    if (width + least + open_mark(row, long_mark) > table->label_width && row->open) {
        mark = "*";
        table->marks->starred = true;
    } else {
        table->marks->open |= row->open > 0;
    }
    width += (int) strlen(mark);
    int room = table->label_width - width;
    width += table->kind == SAMPLED
                 ? tim_terminal_write_function(table->terminal, row->label, room)
                 : tim_terminal_write(table->terminal, row->label->text, row->label->length, room);
    tim_emit_text(table->terminal->out, mark);
    return width;
}

static void write_row(struct table *table, uint32_t index)
{
    struct tim_emitter *out = table->terminal->out;
    struct tim_figures figures;
    tim_tree_figures(table->tree, index, table->value, &figures);

    /* Blanks are owed until something follows them, so that no line ends in one. */
    int blank = table->label_width - write_label(table, &table->tree->rows.items[index]);
    for (const struct slot *slot = table->slots; slot < table->slots + table->slot_count; slot++) {
        struct cell cell = cell_of(table, index, &figures, slot->column->figure);
        if (!*cell.text.number) {
            blank += slot->gap + slot->width;
            continue;
        }
        int after = unit_room(table, slot);
        pad(table,
            TIM_MAX(blank + slot->gap + slot->width - after - number_width(table, &cell), 1));
        if (cell.at_least)
            tim_emit_text(out, table->terminal->symbols->at_least);
        table->marks->at_least |= cell.at_least;
        tim_emit_text(out, cell.text.number);
        blank = after;
        if (*cell.text.unit) {
            pad(table, table->spacing.before_unit);
            tim_emit_text(out, cell.text.unit);
            blank -= table->spacing.before_unit + (int) strlen(cell.text.unit);
        }
    }
    tim_emit_char(out, '\n');
}

void tim_text_table(const struct tim_terminal *terminal, const struct tim_tree *tree,
                    uint32_t value, double elapsed_ns, struct tim_table_marks *marks)
{
    struct table table = { .terminal = terminal, .tree = tree, .value = value, .marks = marks };
    table.whole = is_elapsed(&table) ? elapsed_ns : 0;
    classify(&table);
    for (size_t i = 0; i < TIM_COUNT_OF(all_columns); i++)
        if (applies(&table, &all_columns[i]))
            table.slots[table.slot_count++].column = &all_columns[i];
    measure(&table);
    fit(&table);

    write_titles(&table);
    for (uint32_t row = 0; !terminal->out->error && (row = tim_tree_next(tree, row));)
        write_row(&table, row);
}
