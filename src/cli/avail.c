/* `timemory avail`, also called timemory-avail: lists components, settings and tags. */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <timemory/unstable.h>

#include "base/log.h"
#include "build_options.h"
#include "cli/avail_options.h"
#include "cli/output.h"
#include "cli/subcommand.h"

#define PROGRAM "timemory-avail"
#define PROGRAM_TROUBLE 1

static int write_tables(unsigned bits, const struct tim_listing_style *style,
                        const struct tim_terminal *terminal)
{
    static const struct {
        unsigned bit;
        void (*fill)(struct tim_listing *listing, unsigned details);
    } tables[] = { { TIM_AVAIL_COMPONENTS, tim_list_components },
                   { TIM_AVAIL_SETTINGS, tim_list_settings },
                   { TIM_AVAIL_TAGS, tim_list_tags },
                   { TIM_AVAIL_COUNTERS, tim_list_counters } };
    int error = 0;
    const char *gap = "";
    for (size_t i = 0; i < TIM_COUNT_OF(tables) && !error; i++) {
        if (!(bits & tables[i].bit))
            continue;
        struct tim_listing listing = { 0 };
        tables[i].fill(&listing, bits);
        size_t rows = listing.rows.count;
        tim_listing_filter(&listing, style);
        if (bits & TIM_AVAIL_DEBUG)
            tim_inform("%s: kept %zu of %zu rows", listing.headings.cells[0], listing.rows.count,
                       rows);
        if (bits & TIM_AVAIL_ALPHABETICAL)
            tim_listing_sort(&listing);
        tim_emit_text(terminal->out, gap);
        tim_listing_write(&listing, style, terminal);
        gap = "\n";
        error = listing.error;
        tim_listing_free(&listing);
    }
    return error;
}

static bool show_tables(const struct tim_avail_request *request, const regex_t *patterns,
                        struct tim_output *output, const struct tim_terminal *terminal)
{
    if (!tim_output_open(output, request->output))
        return false;
    unsigned bits = tim_avail_chosen_bits(request);
    bool on_terminal = isatty(output->emitter.fd);
    struct tim_listing_style style = {
        .patterns = patterns,
        .pattern_count = request->pattern_count,
        .line_limit = TIM_MAX(request->line_limit, 0),
        .cell_limit = TIM_MAX(request->cell_limit, 0),
        .highlight = bits & TIM_AVAIL_HIGHLIGHT,
        .markdown = bits & TIM_AVAIL_MARKDOWN,
    };
    /* For a script, a row is a line. */
    if (on_terminal && request->line_limit < 0 && request->cell_limit != 0)
        style.line_limit = output->width;
    if (!tim_output_close(output, write_tables(bits, &style, terminal)))
        return false;

    if (on_terminal && bits & TIM_AVAIL_COMPONENTS &&
        !((bits | request->mentioned) & (TIM_DETAIL_REASON | TIM_AVAIL_BRIEF)))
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

static bool serve(const struct tim_avail_request *request, regex_t *patterns)
{
    if (request->help) {
        tim_avail_print_help(request->command);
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
    while (count < request->pattern_count && compile(&patterns[count], request->patterns[count],
                                                     request->bits & TIM_AVAIL_IGNORE_CASE))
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
    struct tim_avail_request request = {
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
        done = tim_avail_read_options(&request, argc, argv) && serve(&request, compiled);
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
