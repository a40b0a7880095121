#include "cli/report_options.h"

#include <stdio.h>
#include <unistd.h>

#include "base/log.h"
#include "cli/options.h"
#include "cli/subcommand.h"

#define TIM_REGISTER(name) extern const struct tim_format name;
#include "formats.def"
#undef TIM_REGISTER

static const struct tim_format *const formats[] = {
#define TIM_REGISTER(name) &(name),
#include "formats.def"
#undef TIM_REGISTER
};

static void print_help(void)
{
    fputs("Usage: timemory report [PATH...] [OPTION...]\n"
          "\n"
          "Shows the call tree of a program that has finished, was killed or still runs.\n"
          "PATH is an output folder (its newest run), a run's folder, a .tim file, or a\n"
          "JSON or XML file of timemory 3.3. Several are merged. The default is\n"
          "$TIMEMORY_OUTPUT_PATH, or else the one timemory-*-output here.\n"
          "\n"
          "Options:\n"
          "  --format FORMAT    One of the formats below; the default is text\n"
          "  -o, --output FILE  Write to FILE, whose ending is the default format\n"
          "  --component LIST   Only these, side by side; 'all' for every one\n"
          "  --flat             A row for each label, wherever it ran\n"
          "  --callers          The same, with its callers beneath each\n"
          "  --sort KEY         total, self, count, mean, max, p99 or name\n"
          "  --match REGEX      Only the regions that match, and the paths to them\n"
          "  --under LABEL      Only the regions with this label, and all that is in them\n"
          "  --min-percent P    Leave out the regions with a smaller share\n"
          "  --depth N          Only this many levels\n"
          "  --by GROUP         Keep a row for each thread, process or rank\n"
          "  --all-runs         Merge every run in an output folder\n"
          "  --scaling          Speed-up and efficiency over runs of different sizes\n"
          "  --lines            Show the lines of source that samples fell on\n"
          "  --from SECONDS     Only the laps that ended after this time in the run...\n"
          "  --to SECONDS       ...or before this one; both need 'timemory run --interval'\n"
          "  --write-files[=FOLDER]\n"
          "                     Also write wall.txt and the other files of a clean exit\n"
          "  --color WHEN       auto, always or never\n"
          "  -h, --help         Show this help\n"
          "\n"
          "Formats:\n",
          stdout);
    for (size_t i = 0; i < TIM_COUNT_OF(formats); i++)
        printf("  %-19s%s\n", formats[i]->name, formats[i]->summary);
}

/* Without `typed`, by the ending of the output file, or else text. */
static bool choose_format(struct tim_report_request *request, const char *typed)
{
    const char *names[TIM_COUNT_OF(formats)];
    for (size_t i = 0; i < TIM_COUNT_OF(formats); i++)
        names[i] = formats[i]->name;
    int chosen = typed ? tim_choose("format", typed, names, TIM_COUNT_OF(names))
                       : tim_choose_by_ending(request->output, names, TIM_COUNT_OF(names));
    request->format = chosen >= 0 ? formats[chosen] : &tim_format_text;
    return chosen >= 0;
}

static bool choose_grouping(struct tim_report_request *request, const char *typed)
{
    static const char *const names[] = { "thread", "process", "rank" };
    static const enum tim_grouping groupings[] = { TIM_BY_THREAD, TIM_BY_PROCESS, TIM_BY_RANK };
    int chosen = tim_choose("group", typed, names, TIM_COUNT_OF(names));
    if (chosen >= 0)
        request->report.grouping = groupings[chosen];
    return chosen >= 0;
}

static bool choose_sort(struct tim_shape *shape, const char *typed)
{
    static const char *const names[] = { "total", "self", "count", "mean", "max", "p99", "name" };
    int chosen = tim_choose("key", typed, names, TIM_COUNT_OF(names));
    shape->sort = TIM_SORT_TOTAL + chosen;
    return chosen >= 0;
}

static bool add_components(struct tim_report_request *request, const char *typed)
{
    size_t used = strlen(request->components), room = sizeof request->components - used;
    request->report.shape.components = request->components;
    if (typed[strspn(typed, ",; ")] &&
        (size_t) snprintf(request->components + used, room, "%s%s", used ? "," : "", typed) < room)
        return true;
    tim_inform("--component needs a list of names, of up to 1,023 bytes");
    return false;
}

bool tim_report_options_agree(const struct tim_report_request *request)
{
    const struct tim_report *report = &request->report;
    const struct tim_shape *shape = &report->shape;
    const struct {
        bool is_given;
        unsigned kind;
        bool suits_scaling;
        const char *name;
    } options[] = {
        { shape->components, TIM_TAKES_COMPONENTS, true, "--component" },
        { shape->match, TIM_TAKES_FILTERS, true, "--match" },
        { request->under, TIM_TAKES_FILTERS, false, "--under" },
        { shape->least_percent > 0, TIM_TAKES_FILTERS, true, "--min-percent" },
        { shape->levels, TIM_TAKES_FILTERS, true, "--depth" },
        { shape->sort, TIM_TAKES_FILTERS, true, "--sort" },
        { shape->outline, TIM_TAKES_OUTLINES, true, "--flat or --callers" },
        { report->grouping, TIM_TAKES_GROUPS, false, "--by" },
        { request->span.has_from || request->span.has_to, TIM_TAKES_SPAN, false, "--from or --to" },
        { report->lines, TIM_TAKES_LINES, false, "--lines" },
        { request->files, 0, false, "--write-files" },
        { request->scaling, request->format->write_scaling ? 0 : ~0U, true, "--scaling" },
    };
    for (size_t i = 0; i < TIM_COUNT_OF(options); i++) {
        if (options[i].is_given && options[i].kind & ~request->format->options) {
            tim_inform("--format %s cannot go with %s", request->format->name, options[i].name);
            return false;
        }
        if (options[i].is_given && request->scaling && !options[i].suits_scaling) {
            tim_inform("--scaling cannot go with %s", options[i].name);
            return false;
        }
    }
    const char *problem =
        request->files && (request->span.has_from || request->span.has_to || request->under)
            ? "--write-files writes the whole run, so it cannot go with --from, --to or --under"
        : report->lines && report->grouping != TIM_MERGE_ALL
            ? "--lines adds up all threads and processes, so it cannot go with --by"
        : report->lines && tim_shape_changes_rows(shape)
            ? "--lines has no tree to sort, fold or prune"
        : request->format->is_binary && !request->output && isatty(STDOUT_FILENO)
            ? "this format is binary; name a file with -o"
            : NULL;
    if (problem)
        tim_inform("%s", problem);
    return !problem;
}

static bool take_option(struct tim_report_request *request, int option)
{
    struct tim_shape *shape = &request->report.shape;
    double number;
    switch (option) {
    case 'f':
        return choose_format(request, optarg);
    case 'o':
        request->output = optarg;
        return true;
    case 'c':
        return add_components(request, optarg);
    case 'F':
    case 'K':
        shape->outline = option == 'F' ? TIM_OUTLINE_FLAT : TIM_OUTLINE_CALLERS;
        return true;
    case 's':
        return choose_sort(shape, optarg);
    case 'm':
        return tim_compile_regex(optarg, &request->match, &shape->match);
    case 'u':
        request->under = optarg;
        return true;
    case 'p':
        return tim_read_number(optarg, "a percentage", 0, 100, &shape->least_percent);
    case 'd':
        return tim_read_number(optarg, TIM_WHOLE_NUMBER, 1, TIM_MAX_DEPTH, &number) &&
               (shape->levels = (uint32_t) number);
    case 'b':
        return choose_grouping(request, optarg);
    case 'a':
        return request->all_runs = true;
    case 'S':
        return request->scaling = true;
    case 'l':
        return request->report.lines = true;
    case 'w':
        request->files = optarg ? optarg : "";
        return true;
    case '<':
        return request->span.has_from = tim_read_seconds(optarg, 0, &request->span.from);
    case '>':
        return request->span.has_to = tim_read_seconds(optarg, 0, &request->span.to);
    case 'C':
        return tim_choose_colour(optarg, &request->colour);
    default:
        return false;
    }
}

int tim_report_read_options(struct tim_report_request *request, int argc, char **argv)
{
    static const struct option options[] = {
        { "format", required_argument, NULL, 'f' },
        { "output", required_argument, NULL, 'o' },
        { "component", required_argument, NULL, 'c' },
        { "flat", no_argument, NULL, 'F' },
        { "callers", no_argument, NULL, 'K' },
        { "sort", required_argument, NULL, 's' },
        { "match", required_argument, NULL, 'm' },
        { "under", required_argument, NULL, 'u' },
        { "min-percent", required_argument, NULL, 'p' },
        { "depth", required_argument, NULL, 'd' },
        { "scaling", no_argument, NULL, 'S' },
        { "by", required_argument, NULL, 'b' },
        { "all-runs", no_argument, NULL, 'a' },
        { "lines", no_argument, NULL, 'l' },
        { "write-files", optional_argument, NULL, 'w' },
        { "from", required_argument, NULL, '<' },
        { "to", required_argument, NULL, '>' },
        { "color", required_argument, NULL, 'C' },
        { "help", no_argument, NULL, 'h' },
        { 0 },
    };
    *request = (struct tim_report_request){ 0 };
    int option;
    do
        option = tim_next_option("timemory report", argc, argv, ":o:h", options);
    while (take_option(request, option));
    if (!request->format)
        choose_format(request, NULL);
    if (option == 'h')
        print_help();
    return option == -1 ? -1 : option == 'h' ? 0 : TIM_EXIT_TROUBLE;
}
