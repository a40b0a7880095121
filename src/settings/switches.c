/* The settings whose names are not known in advance: <LABEL>_ENABLED and TAG_<FAMILY>_<NAME>. */
#include <errno.h>

#include "base/label.h"
#include "base/log.h"
#include "os/lock.h"
#include "settings/parse.h"
#include "settings/variables.h"

#define LONGEST_NAME 160
#define TAG_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_:"

enum position {
    UNSET,
    OFF,
    ON,
};

static struct tim_labels set_by_program; /* a note is an enum position */

/* In capitals, with one underscore for each run of other characters. */
static size_t name_variable(char variable[LONGEST_NAME], const char *before, struct tim_word word,
                            const char *after)
{
    char *at = stpcpy(stpcpy(variable, TIM_VARIABLE_PREFIX), before);
    for (int i = 0; i < word.length && at + strlen(after) + 1 < variable + LONGEST_NAME; i++) {
        char letter = tim_upper(word.text[i]);
        if ((letter >= 'A' && letter <= 'Z') || (letter >= '0' && letter <= '9') || letter == '_')
            *at++ = letter;
        else if (at[-1] != '_')
            *at++ = '_';
    }
    return (size_t) (stpcpy(at, after) - variable);
}

static bool is_on(const char *before, struct tim_word word, const char *after, bool initially)
{
    char variable[LONGEST_NAME];
    size_t length = name_variable(variable, before, word, after);
    const struct tim_label *set = tim_labels_find(&set_by_program, variable, length);
    if (set && TIM_ACQUIRE(set->note) != UNSET)
        return TIM_ACQUIRE(set->note) == ON;
    const char *name;
    const char *value;
    for (size_t cursor = 0; tim_settings_next_variable(&cursor, &name, &value);)
        if (tim_word_equals(tim_word_of(name), tim_word_of(variable)))
            return !tim_parse_is_false(value);
    return initially;
}

bool tim_settings_label_enabled(const char *label, bool initially)
{
    return is_on("", tim_word_of(label), "_ENABLED", initially);
}

bool tim_settings_tag_enabled(struct tim_word tag)
{
    return is_on("TAG_", tag, "", true);
}

int tim_settings_switch_tag(const char *tag, bool enabled)
{
    if (!tag || !tag[0] || tag[strspn(tag, TAG_CHARACTERS)]) {
        tim_warn("'%.100s' is not a tag, such as category::memory", tag ? tag : "(null)");
        return -EINVAL;
    }
    char variable[LONGEST_NAME];
    size_t length = name_variable(variable, "TAG_", tim_word_of(tag), "");
    tim_lock();
    struct tim_label *set = tim_labels_add(&set_by_program, variable, length);
    if (set)
        TIM_PUBLISH(set->note, enabled ? ON : OFF);
    tim_unlock();
    return set ? 0 : -ENOMEM;
}
