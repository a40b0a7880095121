/* The text form's table: one value of one component, as an indented tree. */
#ifndef TIM_REPORT_FORMATS_TEXT_TABLE_H
#define TIM_REPORT_FORMATS_TEXT_TABLE_H

#include "profile/tree.h"
#include "report/formats/readable.h"
#include "report/formats/terminal.h"

/* What tables have shown that needs a word of explanation. */
struct tim_table_marks {
    bool open;
    bool starred; /* open, with no room to say so */
    bool off;
    bool part;
    bool tilde; /* either, with no room to say so */
    bool at_least;
    bool deep;
};

/* Each adds to `marks`. */
void tim_text_table(const struct tim_terminal *terminal, const struct tim_tree *tree,
                    uint32_t value, struct tim_table_marks *marks);
/* For a tree that has its imbalance. */
void tim_text_table_of_ranks(const struct tim_terminal *terminal, const struct tim_tree *tree,
                             uint32_t value, struct tim_table_marks *marks);

/* In printable ASCII. Neighbours with the same pointer in `group` have that over them. */
struct tim_sheet_heading {
    const char *title;
    const char *group;
};

struct tim_sheet_cell {
    struct tim_readable text;
    enum tim_style style;
};

/* Any figures beside a tree's rows. Columns that do not fit go on in another table. */
struct tim_sheet {
    const struct tim_tree *tree; /* only its rows are used */
    size_t columns;
    size_t inseparable; /* how many columns always stay together */
    const void *context;
    struct tim_sheet_heading (*heading)(const void *context, size_t column);
    struct tim_sheet_cell (*cell)(const void *context, uint32_t row, size_t column);
};

void tim_text_sheet(const struct tim_terminal *terminal, const struct tim_sheet *sheet,
                    struct tim_table_marks *marks);
/* A dash for NAN. */
struct tim_sheet_cell tim_sheet_amount(const struct timemory_value *value, double raw);

/* Says how many there are, if any. */
void tim_text_hidden_rows(const struct tim_terminal *terminal, const struct tim_tree *tree);
/* Explains the marks that were used. */
void tim_text_legend(const struct tim_terminal *terminal, const struct tim_table_marks *marks);

#endif
