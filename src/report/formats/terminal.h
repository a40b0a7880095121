/* Text for a terminal. Whatever bytes go in, only printable characters come out: the others are
 * spelled \n, \x1b or \u202e. Widths are in columns. */
#ifndef TIM_REPORT_FORMATS_TERMINAL_H
#define TIM_REPORT_FORMATS_TERMINAL_H

#include "base/emit.h"

/* Each has the same width in UTF-8 and in ASCII, except `at_least`. */
struct tim_symbols {
    const char *branch; /* the pieces of a tree, two columns each */
    const char *last_branch;
    const char *trunk;
    const char *rule;
    const char *cut;
    const char *at_least;
};

enum tim_style {
    TIM_STYLE_NONE,
    TIM_STYLE_STRONG,
    TIM_STYLE_FAINT,
    TIM_STYLE_NOTABLE,
    TIM_STYLE_BAD,
    TIM_STYLE_GOOD,
};

/* Paragraphs, titles and tables can also be written for these, which have no width. */
enum tim_markup {
    TIM_NO_MARKUP,
    TIM_MARKDOWN,
    TIM_HTML,
};

struct tim_terminal {
    struct tim_emitter *out;
    int width;
    const struct tim_symbols *symbols;
    bool has_colour;
    enum tim_markup markup;
};

/* Sets the process's LC_CTYPE, which says whether to write UTF-8 and how wide characters are. */
void tim_terminal_open(struct tim_terminal *terminal, struct tim_emitter *out, int width);

int tim_terminal_measure(const struct tim_terminal *terminal, const char *text, size_t length);
/* Leaves out the middle of a text that is wider than `room`. Returns the width written. */
int tim_terminal_write(const struct tim_terminal *terminal, const char *text, size_t length,
                       int room);
/* Whole lines, broken at spaces. The first starts with `lead`, and the rest are indented as far. */
void tim_terminal_paragraph(const struct tim_terminal *terminal, const char *lead,
                            const char *format, ...) TIM_PRINTF(3);
/* A blank line, and a line that stands out. */
void tim_terminal_title(const struct tim_terminal *terminal, const char *format, ...) TIM_PRINTF(2);
/* Around what is to have a style. */
void tim_terminal_begin_style(const struct tim_terminal *terminal, enum tim_style style);
void tim_terminal_end_style(const struct tim_terminal *terminal, enum tim_style style);
/* A whole text, for a terminal that has a markup. */
void tim_terminal_escape(const struct tim_terminal *terminal, const char *text);

#endif
