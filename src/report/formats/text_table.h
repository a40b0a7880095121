/* The text form's table: one value of one component, as an indented tree. */
#ifndef TIM_REPORT_FORMATS_TEXT_TABLE_H
#define TIM_REPORT_FORMATS_TEXT_TABLE_H

#include "profile/tree.h"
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

/* Shares of elapsed time are shares of `elapsed_ns`. Adds to `marks`. */
void tim_text_table(const struct tim_terminal *terminal, const struct tim_tree *tree,
                    uint32_t value, double elapsed_ns, struct tim_table_marks *marks);
/* For a tree that has its imbalance. */
void tim_text_table_of_ranks(const struct tim_terminal *terminal, const struct tim_tree *tree,
                             uint32_t value, struct tim_table_marks *marks);

#endif
