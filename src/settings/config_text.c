/* The text format: on each line a name and its values. */
#include "settings/config_reader.h"

#define SEPARATORS "=,; \t\v\f"
#define NO_BREAK_SPACE "\xc2\xa0"

/* Advances *at past the next word. False at the end of the line, or with *at NULL after an error.
 */
static bool next_word(struct tim_config_reader *reader, char **at, struct tim_word *word)
{
    char *start = *at + strspn(*at, SEPARATORS);
    if (*start != '"' && *start != '\'') {
        *word = (struct tim_word){ start, (int) strcspn(start, SEPARATORS "#") };
        *at = start + word->length;
        return word->length > 0;
    }
    char *end = strchr(start + 1, *start);
    if (!end) {
        tim_config_error(reader, "the closing %c is missing, so the line is ignored", *start);
        *at = NULL;
        return false;
    }
    *word = (struct tim_word){ start + 1, (int) (end - start - 1) };
    *at = end + 1;
    return true;
}

/* `value` has room for twice the line. */
static void read_line(struct tim_config_reader *reader, char *at, char *value)
{
    /* Text that was copied from a web page has these, and they cannot be seen. */
    for (char *space = at; *space && *space != '"' && *space != '\''; space++)
        if (strncmp(space, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)) == 0)
            memset(space, ' ', strlen(NO_BREAK_SPACE));

    /* Further on, a semicolon separates values. At the start it is an INI file's comment. */
    struct tim_word name;
    if (at[strspn(at, " \t")] == ';' || !next_word(reader, &at, &name))
        return;
    char *end = value;
    for (struct tim_word word; next_word(reader, &at, &word);) {
        if (end > value && word.length > 0)
            *end++ = ',';
        end = mempcpy(end, word.text, (size_t) word.length);
    }
    *end = '\0';
    if (!at)
        return;
    const char *text = value[0] == '$' ? tim_config_expand(reader, value) : value;
    if (text)
        tim_config_assign(reader, name, text);
}

void tim_config_read_text(struct tim_config_reader *reader, char *contents)
{
    TIM_ARRAY(char) value = { 0 };
    while (*contents) {
        reader->line++;
        size_t length = strcspn(contents, "\r\n");
        char *next = contents + length;
        next += next[0] == '\r' && next[1] == '\n' ? 2 : next[0] != '\0';
        contents[length] = '\0';
        if (TIM_ARRAY_RESERVE(value, 2 * length + 1) && value.items)
            read_line(reader, contents, value.items);
        else
            tim_config_error(reader, "out of memory");
        contents = next;
    }
    TIM_ARRAY_FREE(value);
}
