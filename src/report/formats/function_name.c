#include "report/formats/function_name.h"

#include <stdlib.h>

#define OPERATOR "operator"

/* How much of the text is a word whose brackets are not a pair, or hold no arguments. */
static size_t word_at(const char *text)
{
    static const char anonymous[] = "(anonymous namespace)";
    if (strncmp(text, anonymous, strlen(anonymous)) == 0)
        return strlen(anonymous);
    if (strncmp(text, OPERATOR, strlen(OPERATOR)) != 0)
        return strncmp(text, "->", 2) == 0 ? 2 : 0;
    const char *sign = text + strlen(OPERATOR);
    return strlen(OPERATOR) + (strncmp(sign, "()", 2) == 0 ? 2 : strspn(sign, "<>=-"));
}

/* Empties the outermost pairs of these brackets, if all are matched. */
static void empty_brackets(char *text, char open, char close, const char *cut)
{
    char *copy = malloc(strlen(text) + 1);
    if (!copy)
        return;
    char *out = copy;
    const char *inside = NULL;
    size_t depth = 0;
    for (const char *at = text; *at;) {
        size_t word = word_at(at);
        size_t length = TIM_MAX(word, 1);
        if (!word && *at == close && depth > 0 && --depth == 0) {
            size_t held = (size_t) (at - inside);
            out = held > strlen(cut) ? stpcpy(out, cut) : mempcpy(out, inside, held);
        }
        if (depth == 0)
            out = mempcpy(out, at, length);
        if (!word && *at == open && at > text && depth++ == 0)
            inside = at + 1;
        at += length;
    }
    *out = '\0';
    if (depth == 0)
        memcpy(text, copy, (size_t) (out - copy) + 1);
    free(copy);
}

int tim_terminal_write_function(const struct tim_terminal *terminal, const struct tim_label *name,
                                int room)
{
    char *text = strdup(name->text);
    if (!text)
        return tim_terminal_write(terminal, name->text, name->length, room);
    for (const char *pair = "<>()"; *pair; pair += 2)
        if (tim_terminal_measure(terminal, text, strlen(text)) > room)
            empty_brackets(text, pair[0], pair[1], terminal->symbols->cut);
    int width = tim_terminal_write(terminal, text, strlen(text), room);
    free(text);
    return width;
}
