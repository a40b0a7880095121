#include "cli/avail_options.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/spelling.h"
#include "cli/options.h"

static const struct known_option {
    char letter;  /* '-' for none */
    unsigned bit; /* 0 if it is not on or off */
    const char *names[2];
    const char *value;
    const char *help;
} known_options[] = {
    { 'C',
      TIM_AVAIL_COMPONENTS,
      { "components", "print-components" },
      "",
      "List the components (default)" },
    { 'S',
      TIM_AVAIL_SETTINGS,
      { "settings", "print-settings" },
      "",
      "List the settings and their values" },
    { 'T', TIM_AVAIL_TAGS, { "tags" }, "", "List the tags and whether they are on" },
    { 'H',
      TIM_AVAIL_COUNTERS,
      { "hw-counters", "print-hw-counters" },
      "",
      "List the events that can be counted" },
    { 'G', 0, { "generate-config" }, " [FILE]", "Write a starter config file instead" },
    { 'v', TIM_DETAIL_TYPE, { "value" }, "", "Add the type of value, and a setting's default" },
    { 'e', TIM_DETAIL_ENUMERATOR, { "enum" }, "", "Add the enumerator" },
    { 'l', TIM_DETAIL_LANGUAGES, { "language-types" }, "", "Add the name in C++ and Python" },
    { 's', TIM_DETAIL_NAMES, { "string" }, "", "Add the names that select a component" },
    { 'f', TIM_DETAIL_LABEL, { "filename" }, "", "Add the stem of its files" },
    { 'd', TIM_DETAIL_DESCRIPTION, { "description" }, "", "Add the description" },
    { 't', TIM_DETAIL_TAGS, { "tag-names" }, "", "Add its tags" },
    { 'R', TIM_DETAIL_REASON, { "reason" }, "", "Add why it is unavailable" },
    { 'a', TIM_AVAIL_EVERYTHING, { "all" }, "", "Every column; every table unless one is chosen" },
    { 'b', TIM_AVAIL_BRIEF, { "brief" }, "", "Drop the availability or the value" },
    { 'r', 0, { "filter" }, " REGEX...", "Keep rows in which an extended regex matches" },
    { 'i', TIM_AVAIL_IGNORE_CASE, { "ignore-case" }, "", "Match in either case" },
    { 'p', TIM_AVAIL_HIGHLIGHT, { "highlight", "hl" }, "", "Colour the matches" },
    { 'A', TIM_AVAIL_ALPHABETICAL, { "alphabetical" }, "", "Sort the components by name" },
    { 'w', 0, { "width" }, " N", "Wrap each column at N; 0 is no limit" },
    { 'c', 0, { "columns" }, " N", "Fit lines into N, not the terminal; 0 is no limit" },
    { 'M', TIM_AVAIL_MARKDOWN, { "markdown" }, "", "Write Markdown tables" },
    { 'O', 0, { "output" }, " FILE", "Write to FILE instead of stdout" },
    { '-', TIM_AVAIL_DEBUG, { "debug" }, "", "Say on stderr how many rows the filter kept" },
    { 'h', 0, { "help" }, "", "Show this help" },
};

void tim_avail_print_help(const char *command)
{
    printf("Usage: %s [OPTION...] [REGEX...]\n"
           "\n"
           "Lists what can be measured here, with the plug-ins of $TIMEMORY_PLUGINS,\n"
           "and what can be set.\n"
           "\n"
           "Options:\n",
           command);
    for (size_t i = 0; i < TIM_COUNT_OF(known_options); i++) {
        const struct known_option *option = &known_options[i];
        int used = option->letter == '-' ? printf("      ") : printf("  -%c, ", option->letter);
        used += printf("--%s%s", option->names[0], option->value);
        printf("%*s%s\n", 31 - used, "", option->help);
    }
}

/* 1, 0, or -1 for any other word. */
static int truth_of(const char *word)
{
    static const char *const words[] = { "false", "true", "off", "on", "no", "yes", "0", "1" };
    for (size_t i = 0; i < TIM_COUNT_OF(words); i++)
        if (tim_word_equals(tim_word_of(word), tim_word_of(words[i])))
            return (int) (i % 2);
    return -1;
}

static bool set_bit(struct tim_avail_request *request, const struct known_option *option,
                    const char *word)
{
    int truth = word ? truth_of(word) : 1;
    if (truth < 0)
        tim_inform("option '--%s' takes true or false, not '%s'", option->names[0], word);
    request->bits = truth ? request->bits | option->bit : request->bits & ~option->bit;
    request->mentioned |= option->bit;
    return truth >= 0;
}

static bool set_limit(int *limit, const struct known_option *option, const char *word)
{
    char *end;
    /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): getopt has demanded a value */
    long number = strtol(word, &end, 10);
    if (end == word || *end || number < 0) {
        tim_inform("option '--%s' takes a number from 0 up, not '%s'", option->names[0], word);
        return false;
    }
    *limit = (int) TIM_MIN(number, USHRT_MAX);
    return true;
}

static bool apply(struct tim_avail_request *request, const struct known_option *option,
                  const char *word)
{
    switch (option->letter) {
    case 'G':
        request->starter_config = true;
        request->output = word ? word : request->output;
        return true;
    case 'r':
        request->patterns[request->pattern_count++] = word;
        return true;
    case 'w':
        return set_limit(&request->cell_limit, option, word);
    case 'c':
        return set_limit(&request->line_limit, option, word);
    case 'O':
        request->output = word;
        return true;
    case 'h':
        request->help = true;
        return true;
    default:
        return set_bit(request, option, word);
    }
}

/* `letters` starts with '-', so that getopt hands over the other words in their places. */
static void describe_to_getopt(char *letters, struct option *options)
{
    letters = stpcpy(letters, "-:");
    for (size_t i = 0; i < TIM_COUNT_OF(known_options); i++) {
        const struct known_option *known = &known_options[i];
        bool needs_value = known->value[0] && known->letter != 'G';
        if (known->letter != '-')
            letters += sprintf(letters, "%c%s", known->letter, needs_value ? ":" : "");
        for (size_t n = 0; n < TIM_COUNT_OF(known->names) && known->names[n]; n++)
            *options++ = (struct option){ known->names[n],
                                          needs_value ? required_argument : optional_argument, NULL,
                                          known->letter };
    }
}

static const struct known_option *option_with(int letter)
{
    for (size_t i = 0; i < TIM_COUNT_OF(known_options); i++)
        if (known_options[i].letter == letter)
            return &known_options[i];
    return NULL;
}

bool tim_avail_read_options(struct tim_avail_request *request, int argc, char **argv)
{
    char letters[2 * TIM_COUNT_OF(known_options) + 3];
    struct option options[2 * TIM_COUNT_OF(known_options) + 1] = { 0 };
    describe_to_getopt(letters, options);
    for (int i = 1; i < argc; i++) /* getopt keeps '?' for mistakes */
        if (strcmp(argv[i], "-?") == 0)
            argv[i][1] = 'h';

    const struct known_option *bare = NULL; /* the option before, if it may still get a value */
    for (int letter;
         (letter = tim_next_option(request->command, argc, argv, letters, options)) >= 0;) {
        if (letter == '?')
            return false;
        const struct known_option *option = option_with(letter);
        if (!option && bare && (bare->letter == 'G' || truth_of(optarg) >= 0))
            option = bare;
        if (!apply(request, option ? option : option_with('r'), optarg))
            return false;
        bare = optarg ? NULL : option;
    }
    while (optind < argc)
        request->patterns[request->pattern_count++] = argv[optind++];
    return true;
}

unsigned tim_avail_chosen_bits(const struct tim_avail_request *request)
{
    unsigned given = request->bits;
    unsigned implied = given & TIM_AVAIL_EVERYTHING ? TIM_ALL_DETAILS : TIM_DETAIL_STATE;
    if (!request->is_program) /* scripts for 3.3 expect two columns */
        implied |= TIM_DETAIL_REASON;
    if (given & TIM_AVAIL_BRIEF)
        implied &= ~(unsigned) (TIM_DETAIL_STATE | TIM_DETAIL_REASON);
    if (!(given & TIM_AVAIL_ALL_TABLES))
        implied |= given & TIM_AVAIL_EVERYTHING ? TIM_AVAIL_ALL_TABLES : TIM_AVAIL_COMPONENTS;
    return given | (implied & ~request->mentioned);
}
