/* Names as users type them: lists, letter case and slips. ASCII only, whatever the locale. */
#ifndef TIM_BASE_SPELLING_H
#define TIM_BASE_SPELLING_H

#include <stdbool.h>
#include <stddef.h>

/* A piece of a longer text; not terminated. Print it with "%.*s". */
struct tim_word {
    const char *text;
    int length;
};

static inline char tim_lower(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? (char) (letter - 'A' + 'a') : letter;
}

static inline char tim_upper(char letter)
{
    return letter >= 'a' && letter <= 'z' ? (char) (letter - 'a' + 'A') : letter;
}

struct tim_word tim_word_of(const char *text);

/* Takes the next item from a list that is split at commas, semicolons, colons, quotes and white
 * space, and advances *list, which may be NULL. False at the end. */
bool tim_word_next(const char **list, struct tim_word *word);

#define TIM_TAG_SEPARATORS " ,"

/* Like tim_word_next, for a list that is split at `separators` alone, such as one of paths or tags.
 * Spaces around an item are dropped. */
bool tim_item_next(const char **list, const char *separators, struct tim_word *item);

/* Takes the next of several texts that lie one after another, each with its terminator. */
const char *tim_text_take(const char **texts);

/* Ignores case. */
bool tim_word_equals(struct tim_word first, struct tim_word second);

/* Finds the valid spelling nearest to `typed`: set that field, then offer every candidate. */
struct tim_suggestion {
    struct tim_word typed;
    struct tim_word nearest;
    int distance; /* edits from `typed` to `nearest`; being the start of it counts as one */
};

void tim_suggestion_offer(struct tim_suggestion *suggestion, struct tim_word candidate);

#endif
