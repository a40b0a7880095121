/* `timemory avail`, also called timemory-avail: lists components, settings and tags. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <timemory/unstable.h>

#include "base/log.h"
#include "base/spelling.h"
#include "build_options.h"
#include "cli/catalogue.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cli/subcommand.h"

#define PROGRAM "timemory-avail"
#define PROGRAM_TROUBLE 1

/* Options that are on or off are bits of one word. The lowest are those of enum tim_detail. */
enum {
    COMPONENTS = TIM_ALL_DETAILS + 1,
    SETTINGS = COMPONENTS << 1,
    TAGS = COMPONENTS << 2,
    COUNTERS = COMPONENTS << 3,
    ALL_TABLES = COMPONENTS | SETTINGS | TAGS | COUNTERS,
    EVERYTHING = COMPONENTS << 4,
    BRIEF = COMPONENTS << 5,
    IGNORE_CASE = COMPONENTS << 6,
    HIGHLIGHT = COMPONENTS << 7,
    ALPHABETICAL = COMPONENTS << 8,
    MARKDOWN = COMPONENTS << 9,
    DEBUG = COMPONENTS << 10,
};

static const struct known_option {
    char letter;  /* '-' for none */
    unsigned bit; /* 0 if it is not on or off */
    const char *names[2];
    const char *value;
    const char *help;
} known_options[] = {
    { 'C', COMPONENTS, { "components", "print-components" }, "", "List the components (default)" },
    { 'S', SETTINGS, { "settings", "print-settings" }, "", "List the settings and their values" },
    { 'T', TAGS, { "tags" }, "", "List the tags and whether they are on" },
    { 'H',
      COUNTERS,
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
    { 'a', EVERYTHING, { "all" }, "", "Every column; every table unless one is chosen" },
    { 'b', BRIEF, { "brief" }, "", "Drop the availability or the value" },
    { 'r', 0, { "filter" }, " REGEX...", "Keep rows in which an extended regex matches" },
    { 'i', IGNORE_CASE, { "ignore-case" }, "", "Match in either case" },
    { 'p', HIGHLIGHT, { "highlight", "hl" }, "", "Colour the matches" },
    { 'A', ALPHABETICAL, { "alphabetical" }, "", "Sort the components by name" },
    { 'w', 0, { "width" }, " N", "Wrap each column at N; 0 is no limit" },
    { 'c', 0, { "columns" }, " N", "Fit lines into N, not the terminal; 0 is no limit" },
    { 'M', MARKDOWN, { "markdown" }, "", "Write Markdown tables" },
    { 'O', 0, { "output" }, " FILE", "Write to FILE instead of stdout" },
    { '-', DEBUG, { "debug" }, "", "Say on stderr how many rows the filter kept" },
    { 'h', 0, { "help" }, "", "Show this help" },
};

struct request {
    const char *command;
    unsigned bits;
    unsigned mentioned; /* the bits that an option turned on or off */
    bool is_program;    /* called by its 3.3 name */
    bool starter_config;
    bool help;
    int line_limit; /* -1 unless given */
    int cell_limit; /* likewise */
    const char *output;
    const char **patterns; /* room for every argument */
    size_t pattern_count;
};

static void print_help(const char *command)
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

static bool set_bit(struct request *request, const struct known_option *option, const char *word)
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

static bool apply(struct request *request, const struct known_option *option, const char *word)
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

static bool parse(struct request *request, int argc, char **argv)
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

/* Adds what options imply, unless the user has said otherwise. */
static unsigned chosen_bits(const struct request *request)
{
    unsigned given = request->bits;
    unsigned implied = given & EVERYTHING ? TIM_ALL_DETAILS : TIM_DETAIL_STATE;
    if (!request->is_program) /* scripts for 3.3 expect two columns */
        implied |= TIM_DETAIL_REASON;
    if (given & BRIEF)
        implied &= ~(unsigned) (TIM_DETAIL_STATE | TIM_DETAIL_REASON);
    if (!(given & ALL_TABLES))
        implied |= given & EVERYTHING ? ALL_TABLES : COMPONENTS;
    return given | (implied & ~request->mentioned);
}

static int write_tables(unsigned bits, const struct tim_listing_style *style,
                        const struct tim_terminal *terminal)
{
    static const struct {
        unsigned bit;
        void (*fill)(struct tim_listing *listing, unsigned details);
    } tables[] = { { COMPONENTS, tim_list_components },
                   { SETTINGS, tim_list_settings },
                   { TAGS, tim_list_tags },
                   { COUNTERS, tim_list_counters } };
    int error = 0;
    const char *gap = "";
    for (size_t i = 0; i < TIM_COUNT_OF(tables) && !error; i++) {
        if (!(bits & tables[i].bit))
            continue;
        struct tim_listing listing = { 0 };
        tables[i].fill(&listing, bits);
        size_t rows = listing.rows.count;
        tim_listing_filter(&listing, style);
        if (bits & DEBUG)
            tim_inform("%s: kept %zu of %zu rows", listing.headings.cells[0], listing.rows.count,
                       rows);
        if (bits & ALPHABETICAL)
            tim_listing_sort(&listing);
        tim_emit_text(terminal->out, gap);
        tim_listing_write(&listing, style, terminal);
        gap = "\n";
        error = listing.error;
        tim_listing_free(&listing);
    }
    return error;
}

static bool show_tables(const struct request *request, const regex_t *patterns,
                        struct tim_output *output, const struct tim_terminal *terminal)
{
    if (!tim_output_open(output, request->output))
        return false;
    unsigned bits = chosen_bits(request);
    bool on_terminal = isatty(output->emitter.fd);
    struct tim_listing_style style = {
        .patterns = patterns,
        .pattern_count = request->pattern_count,
        .line_limit = TIM_MAX(request->line_limit, 0),
        .cell_limit = TIM_MAX(request->cell_limit, 0),
        .highlight = bits & HIGHLIGHT,
        .markdown = bits & MARKDOWN,
    };
    /* For a script, a row is a line. */
    if (on_terminal && request->line_limit < 0 && request->cell_limit != 0)
        style.line_limit = output->width;
    if (!tim_output_close(output, write_tables(bits, &style, terminal)))
        return false;

    if (on_terminal && bits & COMPONENTS &&
        !((bits | request->mentioned) & (TIM_DETAIL_REASON | BRIEF)))
        tim_inform("add --reason to see why a component is unavailable");
    return true;
}

static bool compile(regex_t *compiled, const char *pattern, bool ignore_case)
{
    int error = regcomp(compiled, pattern, REG_EXTENDED | (ignore_case ? REG_ICASE : 0));
    if (error) {
        char why[128];
        regerror(error, compiled, why, sizeof why);
        tim_inform("cannot use '%s' as a regular expression: %s", pattern, why);
    }
    return !error;
}

static bool would_overwrite(const char *path)
{
    struct stat status;
    if (!path || strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size == 0)
        return false;
    tim_inform("%s exists; remove it, or name another file", path);
    return true;
}

static bool serve(const struct request *request, regex_t *patterns)
{
    if (request->help) {
        print_help(request->command);
        return true;
    }
    tim_catalogue_open();
    struct tim_output output;
    struct tim_terminal terminal;
    tim_terminal_open(&terminal, &output.emitter, 0); /* patterns depend on the locale it sets */
    if (request->starter_config)
        return !would_overwrite(request->output) && tim_output_open(&output, request->output) &&
               tim_output_close(&output, tim_write_starter_config(&terminal));

    size_t count = 0;
    while (count < request->pattern_count &&
           compile(&patterns[count], request->patterns[count], request->bits & IGNORE_CASE))
        count++;
    bool done =
        count == request->pattern_count && show_tables(request, patterns, &output, &terminal);
    while (count > 0)
        regfree(&patterns[--count]);
    return done;
}

static int run(int argc, char **argv)
{
    bool is_program = strcmp(argv[0], PROGRAM) == 0;
    struct request request = {
        .command = is_program ? PROGRAM : "timemory avail",
        .is_program = is_program,
        .line_limit = -1,
        .cell_limit = -1,
        .patterns = calloc((size_t) argc, sizeof *request.patterns),
    };
    regex_t *compiled = calloc((size_t) argc, sizeof *compiled);
    bool done = false;
    setenv(TIMEMORY_ORDER_PROBING, "1", 1);
    if (request.patterns && compiled)
        done = parse(&request, argc, argv) && serve(&request, compiled);
    else
        tim_inform("out of memory");
    free(compiled);
    free((void *) request.patterns);
    return done ? 0 : is_program ? PROGRAM_TROUBLE : TIM_EXIT_TROUBLE;
}

const struct tim_subcommand tim_subcommand_avail = {
    .name = "avail",
    .program = PROGRAM,
    .summary = "List the components, settings and tags; write a config file",
    .absence = TIM_BUILD_AVAIL_REASON,
    .run = run,
};
