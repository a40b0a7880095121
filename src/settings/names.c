#include "settings/names.h"

#include <stdio.h>

#include "base/label.h"
#include "base/log.h"
#include "base/runner.h"
#include "os/lock.h"
#include "settings/parse.h"
#include "settings/reserved.h"

#define PREFIX_LENGTH ((int) sizeof TIM_VARIABLE_PREFIX - 1)

struct added_key {
    struct added_key *next;
    struct tim_setting_info info;
    struct tim_key_state state;
};

static struct tim_labels added_names; /* a note is the key's address */
static struct added_key *added_keys;

void tim_name_compose(char variable[TIM_VARIABLE_SIZE], const char *before, struct tim_word word,
                      const char *after)
{
    char *at = stpcpy(variable, before);
    const char *end = variable + TIM_VARIABLE_SIZE - strlen(after) - 1;
    for (int i = 0; i < word.length && at < end; i++) {
        char letter = tim_upper(word.text[i]);
        if ((letter >= 'A' && letter <= 'Z') || (letter >= '0' && letter <= '9') || letter == '_')
            *at++ = letter;
        else if (at > variable && at[-1] != '_')
            *at++ = '_';
    }
    stpcpy(at, after);
}

bool tim_name_normalize(char variable[TIM_VARIABLE_SIZE], struct tim_word name)
{
    tim_name_compose(variable, "", name, "");
    if (strncmp(variable, TIM_VARIABLE_PREFIX, PREFIX_LENGTH) == 0)
        return true;
    tim_name_compose(variable, TIM_VARIABLE_PREFIX, name, "");
    return false;
}

bool tim_name_is_foreign(const char *variable)
{
    const char *name = variable + PREFIX_LENGTH;
    return strncmp(name, "COMPILER_", strlen("COMPILER_")) == 0 ||
           strncmp(name, "NVML_", strlen("NVML_")) == 0 ||
           strncmp(variable, TIM_RUNNER_VARIABLE, strlen(TIM_RUNNER_VARIABLE)) == 0;
}

bool tim_name_is_switch(const char *variable)
{
    int stem = (int) strlen(variable) - (int) strlen(TIM_SWITCH_SUFFIX);
    if (strncmp(variable, TIM_TAG_PREFIX, strlen(TIM_TAG_PREFIX)) == 0)
        return variable[strlen(TIM_TAG_PREFIX)] != '\0';
    return stem > PREFIX_LENGTH && strcmp(variable + stem, TIM_SWITCH_SUFFIX) == 0;
}

static bool is_in(const char *list, const char *variable)
{
    const char *name = variable + PREFIX_LENGTH;
    for (struct tim_word word; tim_word_next(&list, &word);)
        if (strncmp(name, word.text, (size_t) word.length) == 0 && !name[word.length])
            return true;
    return false;
}

bool tim_key_find_added(const char *variable, struct tim_key *key)
{
    const struct tim_label *name = tim_labels_find(&added_names, variable, strlen(variable));
    struct added_key *added = name ? (void *) (uintptr_t) TIM_ACQUIRE(name->note) : NULL;
    if (added)
        *key = (struct tim_key){ &added->info, &added->state };
    return added != NULL;
}

static bool add_key(const char *variable, const struct tim_setting_info *like, struct tim_key *key)
{
    tim_lock();
    struct tim_label *name = tim_labels_add(&added_names, variable, strlen(variable));
    struct added_key *added =
        name && !name->note ? tim_arena_allocate(&added_names.arena, sizeof *added) : NULL;
    if (added) {
        added->next = added_keys;
        added->info = *like;
        added->info.variable = name->text;
        TIM_PUBLISH(added_keys, added);
        TIM_PUBLISH(name->note, (uintptr_t) added);
    }
    tim_unlock();
    return tim_key_find_added(variable, key);
}

bool tim_key_find(const char *variable, struct tim_key *key)
{
    static const struct tim_setting_info switch_info = {
        .description = "Off: the component, or the tag, measures nothing",
        .type = TIM_TYPE_FLAG,
        .initial = { "on", { 1 } },
    };
    static const struct tim_setting_info reserved_info = {
        .type = TIM_TYPE_TEXT,
        .initial.text = "",
    };

    for (enum tim_setting setting = 0; setting < TIM_SETTING_COUNT; setting++) {
        if (strcmp(tim_setting_describe(setting)->variable, variable) == 0) {
            *key = tim_key_of_setting(setting);
            return true;
        }
    }
    if (tim_name_is_switch(variable))
        return add_key(variable, &switch_info, key);
    return (is_in(tim_unsupported_names, variable) || is_in(tim_ignored_names, variable)) &&
           add_key(variable, &reserved_info, key);
}

bool tim_key_next_added(size_t *cursor, struct tim_key *key)
{
    /* The cursor is the address of the key that was visited last. */
    struct added_key *added = (struct added_key *) *cursor;
    added = added ? added->next : TIM_ACQUIRE(added_keys);
    if (added) {
        *cursor = (size_t) added;
        *key = (struct tim_key){ &added->info, &added->state };
    }
    return added != NULL;
}

bool tim_key_is_reserved(struct tim_key key)
{
    return !key.info->description;
}

int tim_key_parse(struct tim_key key, const char *place, const char *text,
                  struct tim_setting_value *value)
{
    char subject[640];
    snprintf(subject, sizeof subject, "%s%s", place, key.info->variable);
    if (is_in(tim_unsupported_names, key.info->variable) && tim_parse_trim(text).length > 0 &&
        !tim_parse_is_false(text))
        tim_warn("%s has no effect: this version of timemory lacks that feature", subject);
    struct tim_setting_info info = *key.info;
    info.variable = subject;
    return tim_parse_setting(&info, text, value);
}

/* Build scripts use names such as TIMEMORY_MPI and TIMEMORY_LIBRARY, so being the start of a
 * reserved name, or less than half of a setting's, is not enough. */
static void offer_reserved(struct tim_suggestion *suggestion, const char *list, int most_edits)
{
    for (struct tim_word word; tim_word_next(&list, &word);)
        if (word.length - suggestion->typed.length <= most_edits)
            tim_suggestion_offer(suggestion, word);
}

bool tim_name_warn_if_misspelt(const char *place, const char *variable)
{
    if (is_in("LIBRARY MPI OMPT USE_MPI", variable))
        return false;
    struct tim_suggestion suggestion = { .typed = tim_word_of(variable + PREFIX_LENGTH) };
    int most_edits = TIM_MIN(1 + suggestion.typed.length / 5, 3);
    for (enum tim_setting setting = 0; setting < TIM_SETTING_COUNT; setting++) {
        struct tim_word name = tim_word_of(tim_setting_name(setting));
        if (name.length <= 2 * suggestion.typed.length)
            tim_suggestion_offer(&suggestion, name);
    }
    offer_reserved(&suggestion, tim_unsupported_names, most_edits);
    offer_reserved(&suggestion, tim_ignored_names, most_edits);
    if (suggestion.distance > most_edits)
        return false;
    tim_warn("%s%s is not a setting; did you mean " TIM_VARIABLE_PREFIX "%.*s?", place, variable,
             suggestion.nearest.length, suggestion.nearest.text);
    return true;
}

void tim_name_warn_unknown(const char *place, struct tim_word name)
{
    char variable[TIM_VARIABLE_SIZE];
    tim_name_normalize(variable, name);
    if (!variable[PREFIX_LENGTH] || !tim_name_warn_if_misspelt(place, variable))
        tim_warn("%s\"%.*s\" is not a setting", place, TIM_MIN(name.length, 80), name.text);
}
