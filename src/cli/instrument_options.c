/* 3.3's options take several words each and have names such as -MI, so getopt cannot read them. */
#include "cli/instrument.h"

#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "base/spelling.h"
#include "cli/subcommand.h"

#define LISTINGS "functions functions+ modules pair pair+"

static const struct row {
    const char *spellings;
    const char *value_name; /* NULL for a flag */
    const char *choices;
    bool takes_many;
    bool is_refused;
    const char *help;
} rows[TIM_OPTION_COUNT] = {
#define FLAG NULL
#define ONE(...) __VA_ARGS__
#define MANY(...) __VA_ARGS__, .takes_many = true
#define REFUSED .is_refused = true
#define OPTION(id, spellings, values, text) { spellings, values, .help = (text) },
#include "cli/instrument_options.def"
#undef OPTION
};

const char *tim_instrument_option_name(enum tim_instrument_option option)
{
    const char *space = strrchr(rows[option].spellings, ' ');
    return space ? space + 1 : rows[option].spellings;
}

static void print_help(void)
{
    fputs("Usage: timemory-run [OPTION...] -- PROGRAM [ARGUMENT...]\n"
          "\n"
          "Measures a program's functions, with the options of timemory 3.3's tool.\n"
          "'timemory run --functions' does the same with fewer.\n"
          "\n"
          "Options:\n",
          stdout);
    for (const struct row *row = rows; row < rows + TIM_OPTION_COUNT; row++)
        if (!row->is_refused)
            printf("  %s%s%s%s%s%s\n      %s\n", row->spellings, row->value_name ? " " : "",
                   row->value_name ? row->value_name : "", row->takes_many ? "..." : "",
                   row->choices ? ": " : "", row->choices ? row->choices : "", row->help);
}

static bool is_among(const char *list, struct tim_word typed, struct tim_suggestion *suggestion)
{
    for (const char *at = list; *at; at += strspn(at, " ")) {
        struct tim_word word = { at, (int) strcspn(at, " ") };
        if (word.length == typed.length && memcmp(at, typed.text, (size_t) typed.length) == 0)
            return true;
        if (suggestion)
            tim_suggestion_offer(suggestion, word);
        at += word.length;
    }
    return false;
}

static const struct row *find(struct tim_word typed)
{
    struct tim_suggestion suggestion = { .typed = typed };
    for (const struct row *row = rows; row < rows + TIM_OPTION_COUNT; row++) {
        if (!is_among(row->spellings, typed, &suggestion))
            continue;
        if (row->is_refused)
            tim_inform("option '%.*s' cannot be honoured: %s", typed.length, typed.text, row->help);
        return row->is_refused ? NULL : row;
    }
    if (typed.text[0] != '-')
        tim_inform("put -- before the program, as in 'timemory-run -- %s'", typed.text);
    else if (suggestion.distance <= typed.length / 4)
        tim_inform("unknown option '%.*s'; did you mean '%.*s'?", typed.length, typed.text,
                   suggestion.nearest.length, suggestion.nearest.text);
    else
        tim_inform("unknown option '%.*s'; see 'timemory-run --help', or 'timemory run --help'",
                   typed.length, typed.text);
    return NULL;
}

static bool add_value(struct tim_instrument *request, const struct row *row, char *value)
{
    const char *name = tim_instrument_option_name(row - rows);
    if (row->choices && !is_among(row->choices, tim_word_of(value), NULL)) {
        tim_inform("option '%s %s' cannot be honoured; choose from: %s", name, value, row->choices);
        return false;
    }
    if (!*value || strchr(value, '\n')) {
        tim_inform("option '%s' needs a value of one line", name);
        return false;
    }
    char **added = TIM_ARRAY_APPEND(request->values[row - rows]);
    if (added)
        *added = value;
    else
        tim_inform("out of memory");
    return added != NULL;
}

/* 3.3 lets a truth value or a level follow a flag. */
static char **read_flag(struct tim_instrument *request, const struct row *row, const char *attached,
                        char **rest)
{
    const char *value = attached ? attached : *rest ? *rest : "";
    bool is_off = is_among("0 false off no", tim_word_of(value), NULL);
    bool is_value = is_off || is_among("1 2 3 4 true on yes", tim_word_of(value), NULL);
    if (attached && !is_value) {
        tim_inform("option '%s' takes no value", tim_instrument_option_name(row - rows));
        return NULL;
    }
    request->is_given[row - rows] = !is_off;
    return rest + (is_value && !attached);
}

/* Returns the word after the option's last, or NULL after a message. */
static char **read_option(struct tim_instrument *request, char **words)
{
    char *equals = strchr(*words, '=');
    const struct row *row = find((struct tim_word){ *words, (int) strcspn(*words, "=") });
    char **rest = words + 1;
    if (!row || !row->value_name)
        return row ? read_flag(request, row, equals ? equals + 1 : NULL, rest) : NULL;
    request->is_given[row - rows] = true;
    if (equals)
        return add_value(request, row, equals + 1) ? rest : NULL;
    for (; *rest && **rest != '-' && (row->takes_many || rest == words + 1); rest++)
        if (!add_value(request, row, *rest))
            return NULL;
    if (rest == words + 1)
        tim_inform("option '%s' needs a value; see 'timemory-run --help'", *words);
    return rest == words + 1 ? NULL : rest;
}

int tim_instrument_read_options(struct tim_instrument *request, int argc, char **argv)
{
    char **words = argv + (argc > 0);
    while (*words && strcmp(*words, "--") != 0) {
        if (!(words = read_option(request, words)))
            return TIM_EXIT_TROUBLE;
        if (request->is_given[TIM_OPTION_HELP]) {
            print_help();
            return 0;
        }
    }
    request->command = words + (*words != NULL);
    return -1;
}
