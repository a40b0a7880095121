/* What follows the tables. */
#include <stdio.h>

#include "report/formats/text_table.h"

#define MARK_WIDTH 8

void tim_text_hidden_rows(const struct tim_terminal *terminal, const struct tim_tree *tree)
{
    if (tree->hidden_rows > 0)
        tim_terminal_paragraph(terminal, "", "Not shown: %s row%s.",
                               tim_readable_count(tree->hidden_rows).number,
                               tim_plural(tree->hidden_rows, "s"));
}

void tim_text_legend(const struct tim_terminal *terminal, const struct tim_table_marks *marks)
{
    static const char open[] = "a lap has not ended, and is not in the count";
    const struct {
        bool is_used;
        const char *mark;
        const char *meaning;
    } entries[] = {
        { marks->open, "(open)", open },
        { marks->starred, "*", open },
        { marks->off, "(off)",
          "partial: the function was switched off, and its later calls are in its caller's self" },
        { marks->part, "(part)",
          "partial: a function above was switched off, and later laps are in a row beside that "
          "one" },
        { marks->tilde, "~", "partial: this function or one above was switched off" },
        { marks->at_least, terminal->symbols->at_least,
          "at least: open laps are timed up to the last event seen" },
        { marks->deep, "[n]", "the depth of a row that is too deep to indent" },
    };
    bool is_first = true;
    for (size_t i = 0; i < TIM_COUNT_OF(entries); i++) {
        if (!entries[i].is_used)
            continue;
        char lead[16];
        int width = tim_terminal_measure(terminal, entries[i].mark, strlen(entries[i].mark));
        snprintf(lead, sizeof lead, "%s%*s", entries[i].mark, MARK_WIDTH - width, "");
        tim_emit_bytes(terminal->out, "\n", is_first);
        is_first = false;
        tim_terminal_paragraph(terminal, lead, "%s", entries[i].meaning);
    }
}
