/* What the parts of the text form's table share: its columns, its layout and its drawing. */
#ifndef TIM_REPORT_FORMATS_TEXT_TABLE_PARTS_H
#define TIM_REPORT_FORMATS_TEXT_TABLE_PARTS_H

#include "report/formats/readable.h"
#include "report/formats/text_table.h"

#define LABEL_TITLE "region"
#define MOST_LEVELS 64 /* that are drawn, however wide the terminal */
#define MARK_SIZE 32
#define LEVEL_WIDTH 2
#define DEPTH_FORMAT "[%d] "
#define MOST_SLOTS 40
#define MOST_SPARE 5

/* What it makes sense to say about a value. */
enum kind {
    AMOUNT = 1,   /* laps add up, and every row ran on one thread */
    THREADED = 2, /* the same, but some row adds up several threads */
    RATIO = 4,
    LEVEL = 8,  /* a reading, such as a size, whose sum means nothing */
    TALLY = 16, /* a reading whose laps add up, though not into the parent's */
    INSTANT = 32,
    ANY = 63,
    SAMPLED = 64,     /* an amount whose laps are samples, which say nothing one by one */
    OVER_RANKS = 128, /* any value, with the total of each rank as one sample */
    SHEET = 256,      /* its columns' figures are their numbers in the sheet */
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
    P99,
    RANKS,
    RANK_MIN,
    RANK_MEAN,
    RANK_MAX,
    TOP_RANK,
    EXCESS
};

struct column {
    enum figure figure;
    unsigned kinds;
    const char *title;
    const char *group; /* the title over its neighbours of the same group */
    int spare;         /* on a narrow terminal the highest go first; 0 always stays */
};

struct spacing {
    int between_columns;
    int before_unit;
};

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
    const struct tim_sheet *sheet;
    struct tim_table_marks *marks;
    enum kind kind;
    double whole; /* what shares are shares of */

    struct slot slots[MOST_SLOTS];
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
    enum tim_style style;
};

/* Sets the kind and the whole, and fills the slots with the columns that make sense. */
void tim_table_choose_columns(struct table *table);
struct tim_figures tim_table_figures(const struct table *table, uint32_t index);
struct cell tim_table_cell(const struct table *table, uint32_t index,
                           const struct tim_figures *figures, enum figure figure);

/* Sizes the slots and labels for the terminal, dropping the columns that it has no room for. */
void tim_table_lay_out(struct table *table);
int tim_table_number_width(const struct table *table, const struct cell *cell);
/* What follows the label. Returns its width. */
int tim_table_mark(const struct tim_row *row, char mark[static MARK_SIZE]);
/* The columns kept for a unit, with the space before it. */
int tim_table_unit_room(const struct table *table, const struct slot *slot);
/* The title over a slot and its neighbours, or NULL. */
const char *tim_table_group(const struct table *table, size_t slot);
/* The width of the group that starts at `first`, with its last slot in *last. */
int tim_table_group_width(const struct table *table, size_t first, size_t *last);

void tim_table_write_markup(const struct table *table);

#endif
