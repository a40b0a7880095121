#include "intercept/pattern.h"

#include <string.h>

static bool is_separator(const char *at)
{
    return *at == ':' ? at[1] != ':' : strchr(",;'\" \t\r\n", *at) != NULL;
}

bool tim_pattern_next(const char **list, struct tim_word *pattern)
{
    const char *at = *list;
    while (*at && is_separator(at))
        at++;
    const char *start = at;
    const char *end = NULL;
    for (int depth = 0; *at && (depth > 0 || !is_separator(at));
         at += *at == ':' && at[1] == ':' ? 2 : 1) {
        depth += (*at == '(' || *at == '<') - (*at == ')' || *at == '>');
        if (depth > 0 && !end)
            end = at;
    }
    *pattern = (struct tim_word){ start, (int) ((end && end > start ? end : at) - start) };
    *list = at;
    return at > start;
}

/* How much of the pattern this letter uses up; 0 if it does not match. */
static int match_letter(const char *at, const char *end, char letter)
{
    const char *close = *at == '[' && end - at > 2 ? memchr(at + 2, ']', end - at - 2) : NULL;
    if (!close)
        return *at == '?' || *at == letter;
    bool excludes = at[1] == '!' || at[1] == '^';
    bool is_listed = false;
    for (const char *member = at + 1 + excludes; member < close; member++) {
        char lowest = *member;
        member += member + 2 < close && member[1] == '-' ? 2 : 0;
        is_listed |= letter >= lowest && letter <= *member;
    }
    return is_listed != excludes ? (int) (close - at) + 1 : 0;
}

bool tim_pattern_matches(struct tim_word pattern, const char *text)
{
    const char *at = pattern.text;
    const char *end = at + pattern.length;
    const char *after_star = NULL;
    const char *star_end = NULL;
    while (*text || (at < end && *at == '*')) {
        int used;
        if (at < end && *at == '*') {
            after_star = ++at;
            star_end = text;
        } else if (at < end && (used = match_letter(at, end, *text))) {
            at += used;
            text++;
        } else if (after_star) {
            at = after_star;
            text = ++star_end;
        } else {
            return false;
        }
    }
    return at == end;
}

struct name {
    char *text;
    size_t size;
    size_t length;
};

static void append(struct name *name, const char *text, size_t length)
{
    for (size_t i = 0; i < length && name->length + 1 < name->size; i++)
        name->text[name->length++] = text[i];
    name->text[name->length] = '\0';
}

static void add_part(struct name *name, const char *prefix, struct tim_word part)
{
    append(name, "::", name->length ? 2 : 0);
    append(name, prefix, strlen(prefix));
    append(name, part.text, (size_t) part.length);
}

/* A length and that many letters. */
static bool take_identifier(const char **at, struct tim_word *identifier)
{
    const char *text = *at;
    size_t length = 0;
    for (; *text >= '0' && *text <= '9' && length < 1000000; text++)
        length = length * 10 + (size_t) (*text - '0');
    if (length == 0 || strnlen(text, length) < length)
        return false;
    *identifier = (struct tim_word){ text, (int) length };
    *at = text + length;
    return true;
}

bool tim_pattern_cxx_name(const char *symbol, char *text, size_t size)
{
    if (symbol[0] != '_' || symbol[1] != 'Z')
        return false;
    const char *at = symbol + 2;
    bool is_nested = *at == 'N';
    at += is_nested ? 1 + strspn(at + 1, "rVKRO") : 0;
    struct name name = { text, size, 0 };
    if (at[0] == 'S' && at[1]) { /* std, or one of its templates that has a letter of its own */
        add_part(&name, "std", tim_word_of(at[1] == 't' ? "" : "::"));
        if (at[1] != 't')
            return true;
        at += 2;
    }
    struct tim_word part = { "", 0 };
    while (take_identifier(&at, &part)) {
        add_part(&name, "", part);
        for (struct tim_word tag; *at == 'B' && (at++, take_identifier(&at, &tag));)
            continue;
        if (!is_nested)
            return true;
    }
    if (*at == 'C' || (*at == 'D' && at[1] >= '0' && at[1] <= '2'))
        add_part(&name, *at == 'D' ? "~" : "", part);
    else if (*at >= 'a' && *at <= 'z')
        add_part(&name, "operator", tim_word_of(""));
    return name.length > 0;
}
