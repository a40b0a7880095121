/* `timemory diff`: whether a change made a program slower, as an exit status for CI. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cli/run_sets.h"
#include "cli/subcommand.h"
#include "os/file.h"
#include "report/formats/comparison_output.h"

#define EXIT_REGRESSION 1
#define EXIT_INCONCLUSIVE 3
#define DEFAULT_THRESHOLD 5

enum form {
    TEXT,
    MARKDOWN,
    JSON,
    HTML,
    SVG,
    FOLDED
};

static const char *const forms[] = { "text", "markdown", "json", "html", "svg", "folded" };

struct request {
    struct tim_comparison comparison;
    enum form form;
    bool has_form;
    const char *output;
    enum tim_colour_choice colour;
    regex_t match;
    double last;
    bool shows_all;
    char **paths;
    size_t path_count;
    bool has_vs;
    size_t base_paths; /* before it */
};

static void print_help(void)
{
    fputs("Usage: timemory diff BASE NEW [OPTION...]\n"
          "       timemory diff BASE... --vs NEW... [OPTION...]\n"
          "\n"
          "Compares the runs of two versions of a program, region by region. A folder gives\n"
          "those of its runs that have the newest one's program, build and number of ranks.\n"
          "The exit status is 0, 1 for a regression, 3 if inconclusive, or 2 for an error.\n"
          "\n"
          "Options:\n"
          "  --vs                 The paths after this are the new runs\n"
          "  --threshold PERCENT  The least change that counts; the default is 5\n"
          "  --absolute AMOUNT    The same in seconds or MB; the default is 1 ms or 1 MB\n"
          "  --component NAME     What to compare; the default is wall_clock\n"
          "  --match REGEX        Only the regions whose label matches\n"
          "  --last N             Only the newest N runs of each side\n"
          "  --all                Show unchanged regions, however many there are\n"
          "  --format FORMAT      text, markdown, json; a flame graph: html, svg, folded\n"
          "  -o, --output FILE    Write to FILE, whose ending is the default format\n"
          "  --color WHEN         auto, always or never\n"
          "  -h, --help           Show this help\n",
          stdout);
}

static int compare_starts(const void *first, const void *second)
{
    const struct tim_profile *a = *(const struct tim_profile *const *) first;
    const struct tim_profile *b = *(const struct tim_profile *const *) second;
    int64_t a_ns = a->processes.items->started_ns, b_ns = b->processes.items->started_ns;
    return a_ns != b_ns ? (a_ns < b_ns ? -1 : 1) : (a > b) - (a < b);
}

static bool choose_runs(struct tim_side *side, const struct tim_run_set *set, size_t last)
{
    const struct tim_set_run *runs = set->runs.items;
    for (size_t first = 0, end; first < set->runs.count; first = end) {
        for (end = first; end < set->runs.count && runs[end].path == runs[first].path;)
            end++;
        /* If the newest build has only crashed, an older one must not stand in for it. */
        uint64_t kind = tim_run_kind(&runs[end - 1].inputs.profile);
        for (const struct tim_set_run *run = runs + first; run < runs + end; run++) {
            if (!tim_run_is_whole(&run->inputs))
                side->unfinished++;
            else if (tim_run_kind(&run->inputs.profile) != kind)
                side->different++;
            else if (TIM_ARRAY_RESERVE(side->runs, side->runs.count + 1) && side->runs.items)
                side->runs.items[side->runs.count++] = &run->inputs.profile;
        }
    }
    if (last && side->runs.items && side->runs.count > last) {
        qsort(side->runs.items, side->runs.count, sizeof *side->runs.items, compare_starts);
        memmove(side->runs.items, side->runs.items + side->runs.count - last,
                last * sizeof *side->runs.items);
        side->runs.count = last;
    }
    if (!side->runs.count && !set->failures)
        tim_inform("%s: no run of the newest build has finished", side->path);
    return side->runs.count > 0;
}

static int write_page(struct request *request, struct tim_terminal *terminal)
{
    tim_emit_text(
        terminal->out,
        "<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\"><title>timemory diff</title>\n"
        "<style>:root{color-scheme:light dark}body{font:14px/1.5 system-ui,sans-serif;"
        "max-width:1200px;margin:2em auto;padding:0 1em}p{margin:.2em 0}svg{margin-bottom:1em}"
        "table{border-collapse:collapse;font-variant-numeric:tabular-nums}"
        "td,th{padding:.15em .8em;text-align:right;border-bottom:1px solid #8884}"
        "td:first-child,th:first-child{text-align:left}td b{color:#d43f34}</style>\n");
    int result = tim_svg_comparison(terminal->out, &request->comparison);
    tim_text_comparison(terminal, &request->comparison, request->shows_all);
    return result;
}

static bool write_comparison(struct request *request)
{
    struct tim_output output;
    struct tim_terminal terminal;
    struct tim_comparison *comparison = &request->comparison;
    if (!tim_output_open(&output, request->output))
        return false;
    tim_terminal_open(&terminal, &output.emitter, output.width);
    terminal.has_colour = request->form == TEXT && tim_output_has_colour(&output, request->colour);
    terminal.markup = request->form == MARKDOWN ? TIM_MARKDOWN
                      : request->form == HTML   ? TIM_HTML
                                                : TIM_NO_MARKUP;
    int result = tim_compare(comparison);
    if (result == 0 && request->form <= MARKDOWN)
        tim_text_comparison(&terminal, comparison, request->shows_all);
    else if (result == 0 && request->form == JSON)
        tim_json_comparison(&output.emitter, comparison);
    else if (result == 0)
        result = request->form == HTML  ? write_page(request, &terminal)
                 : request->form == SVG ? tim_svg_comparison(&output.emitter, comparison)
                                        : tim_folded_comparison(&output.emitter, comparison);
    return tim_output_close(&output, result);
}

static int compare(struct request *request)
{
    size_t split = request->has_vs ? request->base_paths : request->path_count == 2;
    if (!split || split == request->path_count) {
        tim_inform(
            "name two sides, as in 'timemory diff BASE NEW' or 'timemory diff a b --vs c d'");
        return TIM_EXIT_TROUBLE;
    }
    struct tim_side *sides = request->comparison.sides;
    struct tim_run_set sets[TIM_SIDES] = { 0 };
    bool is_done = true;
    for (size_t side = 0; side < TIM_SIDES; side++) {
        char **paths = request->paths + side * split;
        sides[side].path = *paths;
        tim_run_set_read(&sets[side], paths, side ? request->path_count - split : split);
        is_done &= choose_runs(&sides[side], &sets[side], (size_t) request->last);
    }
    is_done = is_done && write_comparison(request);
    tim_comparison_free(&request->comparison);
    for (size_t side = 0; side < TIM_SIDES; side++) {
        is_done &= !sets[side].failures;
        TIM_ARRAY_FREE(sides[side].runs);
        tim_run_set_free(&sets[side]);
    }
    enum tim_verdict verdict = request->comparison.verdict;
    return !is_done                    ? TIM_EXIT_TROUBLE
           : verdict == TIM_PASS       ? 0
           : verdict == TIM_REGRESSION ? EXIT_REGRESSION
                                       : EXIT_INCONCLUSIVE;
}

static bool take_option(struct request *request, int option)
{
    struct tim_comparison *comparison = &request->comparison;
    switch (option) {
    case 1:
        request->paths[request->path_count++] = optarg;
        return true;
    case 'v':
        request->base_paths = request->path_count;
        return request->has_vs = true;
    case 't':
        return tim_read_number(optarg, "a percentage", 0.001, 1e6, &comparison->threshold);
    case 'A':
        return tim_read_number(optarg, "an amount", 0, 1e18, &comparison->absolute);
    case 'n':
        return tim_read_number(optarg, TIM_WHOLE_NUMBER, 1, 1e9, &request->last);
    case 'c':
        comparison->component = optarg;
        return true;
    case 'm':
        return tim_compile_regex(optarg, &request->match, &comparison->match);
    case 'a':
        return request->shows_all = true;
    case 'f':
        request->form = option = tim_choose("format", optarg, forms, TIM_COUNT_OF(forms));
        return request->has_form = option >= 0;
    case 'o':
        request->output = optarg;
        return true;
    case 'C':
        return tim_choose_colour(optarg, &request->colour);
    default:
        return false;
    }
}

static int read_and_compare(struct request *request, int argc, char **argv)
{
    static const struct option options[] = {
        { "threshold", required_argument, NULL, 't' },
        { "absolute", required_argument, NULL, 'A' },
        { "component", required_argument, NULL, 'c' },
        { "match", required_argument, NULL, 'm' },
        { "last", required_argument, NULL, 'n' },
        { "all", no_argument, NULL, 'a' },
        { "format", required_argument, NULL, 'f' },
        { "output", required_argument, NULL, 'o' },
        { "color", required_argument, NULL, 'C' },
        { "vs", no_argument, NULL, 'v' },
        { "help", no_argument, NULL, 'h' },
        { 0 },
    };
    for (int option;
         (option = tim_next_option("timemory diff", argc, argv, "-:o:h", options)) != -1;) {
        if (option == 'h') {
            print_help();
            return 0;
        }
        if (!take_option(request, option))
            return TIM_EXIT_TROUBLE;
    }
    while (optind < argc)
        request->paths[request->path_count++] = argv[optind++];
    int by_ending = tim_choose_by_ending(request->output, forms, TIM_COUNT_OF(forms));
    if (!request->has_form && by_ending >= 0)
        request->form = by_ending;
    request->comparison.threshold /= 100;
    return compare(request);
}

static int run(int argc, char **argv)
{
    struct request request = { .comparison = { .threshold = DEFAULT_THRESHOLD, .absolute = NAN },
                               .paths = calloc((size_t) argc, sizeof *argv) };
    if (!request.paths)
        tim_inform("%s", tim_error_text(-ENOMEM));
    int status = request.paths ? read_and_compare(&request, argc, argv) : TIM_EXIT_TROUBLE;
    if (request.comparison.match)
        regfree(&request.match);
    free(request.paths);
    return status;
}

const struct tim_subcommand tim_subcommand_diff = {
    .name = "diff",
    .summary = "Say whether new runs are slower than a base, for CI",
    .run = run,
};
