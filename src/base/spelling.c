#include "base/spelling.h"

#include <string.h>

#include "os/compiler.h"

#define SEPARATORS ",;:\"' \t\r\n"
#define LONGEST_WORD (1 << 20)
#define LONGEST_COMPARED 63
#define SHORTEST_ABBREVIATION 3

struct tim_word tim_word_of(const char *text)
{
    return (struct tim_word){ text, (int) strnlen(text, LONGEST_WORD) };
}

bool tim_word_next(const char **list, struct tim_word *word)
{
    if (!*list)
        return false;
    const char *start = *list + strspn(*list, SEPARATORS);
    size_t length = strcspn(start, SEPARATORS);
    *word = (struct tim_word){ start, (int) TIM_MIN(length, LONGEST_WORD) };
    *list = start + length;
    return length > 0;
}

bool tim_item_next(const char **list, const char *separators, struct tim_word *item)
{
    const char *start = *list ? *list : "";
    while (*start && (*start == ' ' || strchr(separators, *start)))
        start++;
    *item = (struct tim_word){ start, (int) strcspn(start, separators) };
    *list = start + item->length;
    while (item->length > 0 && start[item->length - 1] == ' ')
        item->length--;
    return item->length > 0;
}

const char *tim_text_take(const char **texts)
{
    const char *text = *texts;
    *texts += strlen(text) + 1;
    return text;
}

bool tim_word_equals(struct tim_word first, struct tim_word second)
{
    if (first.length != second.length)
        return false;
    for (int i = 0; i < first.length; i++)
        if (tim_lower(first.text[i]) != tim_lower(second.text[i]))
            return false;
    return true;
}

/* Insertions, deletions, replacements and swaps of neighbours. */
static int edit_distance(struct tim_word from, struct tim_word to)
{
    int rows = TIM_MIN(from.length, LONGEST_COMPARED);
    int columns = TIM_MIN(to.length, LONGEST_COMPARED);
    int table[3][LONGEST_COMPARED + 1] = { { 0 } };
    for (int column = 0; column <= columns; column++)
        table[0][column] = column;
    for (int row = 1; row <= rows; row++) {
        int *current = table[row % 3];
        const int *above = table[(row + 2) % 3];
        const int *two_above = table[(row + 1) % 3];
        char letter = tim_lower(from.text[row - 1]);
        current[0] = row;
        for (int column = 1; column <= columns; column++) {
            char other = tim_lower(to.text[column - 1]);
            int best = TIM_MIN(above[column], current[column - 1]) + 1;
            best = TIM_MIN(best, above[column - 1] + (letter != other));
            if (row > 1 && column > 1 && letter == tim_lower(to.text[column - 2]) &&
                other == tim_lower(from.text[row - 2]))
                best = TIM_MIN(best, two_above[column - 2] + 1);
            current[column] = best;
        }
    }
    return table[rows % 3][columns];
}

void tim_suggestion_offer(struct tim_suggestion *suggestion, struct tim_word candidate)
{
    struct tim_word typed = suggestion->typed;
    bool abbreviates = typed.length >= SHORTEST_ABBREVIATION && typed.length < candidate.length &&
                       tim_word_equals(typed, (struct tim_word){ candidate.text, typed.length });
    int distance = abbreviates ? 1 : edit_distance(typed, candidate);
    if (!suggestion->nearest.text || distance < suggestion->distance) {
        suggestion->nearest = candidate;
        suggestion->distance = distance;
    }
}
