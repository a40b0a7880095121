/* `timemory report`: merges profiles and writes them in one of the formats. */
#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/log.h"
#include "cli/inputs.h"
#include "cli/names.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cli/report_files.h"
#include "cli/roofline_kept.h"
#include "cli/run_sets.h"
#include "cli/span.h"
#include "cli/subcommand.h"
#include "os/file.h"
#include "os/libc.h"
#include "profile/hotspots.h"
#include "profile/ranks.h"
#include "profile/under.h"
#include "report/formats/scaling.h"

#define TIM_REGISTER(name) extern const struct tim_format name;
#include "formats.def"
#undef TIM_REGISTER

static const struct tim_format *const formats[] = {
#define TIM_REGISTER(name) &(name),
#include "formats.def"
#undef TIM_REGISTER
};

struct request {
    struct tim_report report;
    const struct tim_format *format;
    const char *output;
    const char *under;
    const char *files; /* the folder of --write-files, which may be empty */
    enum tim_colour_choice colour;
    bool all_runs;
    bool scaling;
    struct tim_span_request span;
    regex_t match;
    char components[1024];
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
          "  -o, --output FILE  Write to FILE instead of stdout\n"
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

static bool choose_format(struct request *request, const char *typed)
{
    const char *names[TIM_COUNT_OF(formats)];
    for (size_t i = 0; i < TIM_COUNT_OF(formats); i++)
        names[i] = formats[i]->name;
    int chosen = tim_choose("format", typed, names, TIM_COUNT_OF(names));
    if (chosen >= 0)
        request->format = formats[chosen];
    return chosen >= 0;
}

static bool choose_grouping(struct request *request, const char *typed)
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

static bool add_components(struct request *request, const char *typed)
{
    size_t used = strlen(request->components), room = sizeof request->components - used;
    request->report.shape.components = request->components;
    if (typed[strspn(typed, ",; ")] &&
        (size_t) snprintf(request->components + used, room, "%s%s", used ? "," : "", typed) < room)
        return true;
    tim_inform("--component needs a list of names, of up to 1,023 bytes");
    return false;
}

/* An option that would be ignored is refused. */
static bool options_agree(const struct request *request)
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

static bool suits_profile(const struct tim_report *report)
{
    const struct tim_profile *profile = report->profile;
    bool has_samples = false;
    for (size_t i = 0; i < profile->components.count; i++)
        has_samples |= tim_component_is_sampled(profile->components.items[i]);
    const char *problem =
        report->lines && !has_samples
            ? "--lines needs samples, and this profile has none; use 'timemory run --sample'"
        : report->grouping != TIM_MERGE_ALL && tim_profile_has_summary(profile)
            ? "--by needs the rows of each rank, and this job kept only their summary; raise "
              "TIMEMORY_RANK_DETAIL for the next"
        : report->grouping == TIM_BY_THREAD && profile->adds_up_threads
            ? "--by thread needs the rows of each thread, and these 3.3 files add them up"
            : NULL;
    if (problem)
        tim_inform("%s", problem);
    return !problem && tim_shape_check_components(report->shape.components, profile);
}

static bool open_output(struct request *request, struct tim_output *output)
{
    if (!suits_profile(&request->report) || !tim_output_open(output, request->output))
        return false;
    request->report.width = output->width;
    request->report.has_colour = tim_output_has_colour(output, request->colour);
    return true;
}

/* It is of the whole run, so it would show what an option has left out. */
static bool find_roofline(const struct request *request, const struct tim_inputs *inputs,
                          struct tim_kept_roofline *kept)
{
    const struct tim_shape *shape = &request->report.shape;
    bool is_whole = !shape->components && !shape->match && shape->least_percent == 0 &&
                    !shape->levels && !request->under && !inputs->profile.timeline.is_selected;
    return request->format->shows_roofline && is_whole &&
           tim_kept_roofline_read_beside(kept, inputs) && kept->was_read &&
           tim_kept_roofline_find_regions(kept, &inputs->profile, false) &&
           kept->roofline.points.count > 0 && tim_roofline_place(&kept->roofline);
}

static bool write_report(struct request *request, const struct tim_inputs *inputs)
{
    struct tim_output output;
    struct tim_report *report = &request->report;
    report->profile = &inputs->profile;
    report->compares_ranks =
        report->grouping == TIM_MERGE_ALL && tim_profile_rank_count(&inputs->profile) > 1;
    report->files = inputs->files;
    report->older_runs = inputs->older_runs;
    report->unread_inputs = inputs->failures;
    struct tim_tree spare = { 0 };
    report->spare = &spare;
    struct tim_kept_roofline kept;
    tim_kept_roofline_init(&kept);
    report->roofline = find_roofline(request, inputs, &kept) ? &kept.roofline : NULL;
    bool is_written = open_output(request, &output) &&
                      tim_output_close(&output, request->format->write(report, &output.emitter));
    report->spare = NULL;
    report->roofline = NULL;
    tim_roofline_free(&kept.roofline);
    tim_tree_free(&spare);
    return is_written;
}

static bool keep_under(const char *label, struct tim_profile *profile)
{
    if (tim_profile_has_summary(profile)) {
        tim_inform("--under needs the rows of each rank, and this job kept only their summary");
        return false;
    }
    int result = tim_profile_keep_under(profile, label);
    if (result == -ENOENT)
        tim_inform("no region has the label '%.200s'", label);
    else if (result < 0)
        tim_inform("--under: %s", tim_error_text(result));
    return result == 0;
}

static bool report_merged(struct request *request, char *const *paths, size_t count)
{
    struct tim_inputs inputs;
    tim_inputs_read(&inputs, paths, count, request->all_runs);
    tim_names_add(&inputs.profile, false);
    bool written = inputs.profile.processes.count > 0 &&
                   tim_span_apply(&request->span, &inputs.profile) &&
                   (!request->under || keep_under(request->under, &inputs.profile)) &&
                   write_report(request, &inputs);
    if (request->files && inputs.profile.processes.count > 0)
        written &= tim_report_write_files(&inputs.profile, *paths, request->files);
    tim_profile_free(&inputs.profile);
    return written && !inputs.failures;
}

static bool report_scaling(struct request *request, char *const *paths, size_t count)
{
    struct tim_run_set set = { 0 };
    tim_run_set_read(&set, paths, count);
    const struct tim_profile **runs = calloc(set.runs.count + 1, sizeof *runs);
    size_t whole = 0;
    for (size_t i = 0; runs && i < set.runs.count; i++) {
        const struct tim_inputs *run = &set.runs.items[i].inputs;
        if (tim_run_is_whole(run))
            request->report.profile = runs[whole++] = &run->profile;
        else if (!run->failures)
            tim_inform("run %s is left out: it did not finish", run->profile.processes.items->run);
    }
    struct tim_output output;
    bool written = whole > 0 && open_output(request, &output);
    if (written) {
        struct tim_scaling scaling;
        int result = tim_scaling_find(&scaling, &request->report, runs, whole);
        written = tim_output_close(
            &output,
            result < 0 ? result : request->format->write_scaling(&scaling, &output.emitter));
        tim_scaling_free(&scaling);
    }
    free(runs);
    tim_run_set_free(&set);
    return written && !set.failures;
}

static bool report_on(struct request *request, char *const *paths, size_t count)
{
    return options_agree(request) &&
           (request->scaling ? report_scaling : report_merged)(request, paths, count);
}

static bool report_on_default(struct request *request)
{
    char *configured = getenv("TIMEMORY_OUTPUT_PATH");
    if (configured && *configured)
        return report_on(request, &configured, 1);
    glob_t found = { 0 };
    glob(TIM_DEFAULT_FOLDERS, GLOB_ONLYDIR, NULL, &found);
    if (found.gl_pathc == 0)
        tim_inform("name an output folder, as in 'timemory report timemory-<program>-output', "
                   "or set TIMEMORY_OUTPUT_PATH");
    else if (found.gl_pathc > 1)
        tim_inform("name one of the %zu output folders here, as in 'timemory report %s'",
                   found.gl_pathc, found.gl_pathv[0]);
    bool is_written = found.gl_pathc == 1 && report_on(request, found.gl_pathv, 1);
    globfree(&found);
    return is_written;
}

static bool take_option(struct request *request, int option)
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

static int run(int argc, char **argv)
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
    struct request request = { .format = &tim_format_text };
    int option;
    do
        option = tim_next_option("timemory report", argc, argv, ":o:h", options);
    while (take_option(&request, option));
    if (option == 'h')
        print_help();
    bool is_done = option == 'h';
    if (option == -1)
        is_done = optind < argc ? report_on(&request, argv + optind, (size_t) (argc - optind))
                                : report_on_default(&request);
    if (request.report.shape.match)
        regfree(&request.match);
    return is_done ? 0 : TIM_EXIT_TROUBLE;
}

const struct tim_subcommand tim_subcommand_report = {
    .name = "report",
    .summary = "Show the call tree of a finished, killed or running program",
    .run = run,
};
