/* `timemory report`: merges profiles and writes them in one of the formats. */
#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "cli/inputs.h"
#include "cli/names.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cli/report_files.h"
#include "cli/span.h"
#include "cli/subcommand.h"
#include "profile/hotspots.h"
#include "profile/ranks.h"
#include "report/formats/format.h"

#define TIM_REGISTER(name) extern const struct tim_format name;
#include "formats.def"
#undef TIM_REGISTER

static const struct tim_format *const formats[] = {
#define TIM_REGISTER(name) &(name),
#include "formats.def"
#undef TIM_REGISTER
};

struct request {
    const struct tim_format *format;
    const char *output;
    const char *files; /* the folder of --write-files, which may be empty */
    enum tim_grouping grouping;
    bool all_runs;
    bool lines;
    struct tim_span_request span;
};

static void print_help(void)
{
    fputs("Usage: timemory report PATH... [OPTION...]\n"
          "\n"
          "Shows the call tree of a program that has finished, was killed or still runs.\n"
          "PATH is an output folder (its newest run), a run's folder or a .tim file.\n"
          "Several are merged. The default is $TIMEMORY_OUTPUT_PATH.\n"
          "\n"
          "Options:\n"
          "  --format FORMAT    One of the formats below; the default is text\n"
          "  -o, --output FILE  Write to FILE instead of stdout\n"
          "  --by GROUP         Keep a row for each thread, process or rank\n"
          "  --all-runs         Merge every run in an output folder\n"
          "  --lines            Show the lines of source that samples fell on\n"
          "  --from SECONDS     Only the laps that ended after this time in the run...\n"
          "  --to SECONDS       ...or before this one; both need 'timemory run --interval'\n"
          "  --write-files[=FOLDER]\n"
          "                     Also write wall.txt and the other files of a clean exit\n"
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
        request->grouping = groupings[chosen];
    return chosen >= 0;
}

static bool can_show_lines(const struct request *request, const struct tim_profile *profile)
{
    if (request->grouping != TIM_MERGE_ALL) {
        tim_inform("--lines adds up all threads and processes, so it cannot go with --by");
        return false;
    }
    for (size_t i = 0; i < profile->components.count; i++)
        if (tim_component_is_sampled(profile->components.items[i]))
            return true;
    tim_inform("--lines needs samples, and this profile has none; use 'timemory run --sample'");
    return false;
}

static bool write_report(const struct request *request, const struct tim_inputs *inputs)
{
    struct tim_output output;
    if (request->lines && !can_show_lines(request, &inputs->profile))
        return false;
    if (request->grouping != TIM_MERGE_ALL && tim_profile_has_summary(&inputs->profile)) {
        tim_inform("--by needs the rows of each rank, and this job kept only their summary; raise "
                   "TIMEMORY_RANK_DETAIL for the next");
        return false;
    }
    if (!tim_output_open(&output, request->output))
        return false;
    struct tim_report report = {
        .profile = &inputs->profile,
        .grouping = request->grouping,
        .compares_ranks =
            request->grouping == TIM_MERGE_ALL && tim_profile_rank_count(&inputs->profile) > 1,
        .older_runs = inputs->older_runs,
        .unread_inputs = inputs->failures,
        .width = output.width,
        .lines = request->lines,
    };
    return tim_output_close(&output, request->format->write(&report, &output.emitter));
}

static int report_on(const struct request *request, char *const *paths, size_t count)
{
    char *configured = getenv("TIMEMORY_OUTPUT_PATH");
    if (count == 0 && !(configured && *configured)) {
        tim_inform("name an output folder, as in 'timemory report timemory-<program>-output', "
                   "or set TIMEMORY_OUTPUT_PATH");
        return TIM_EXIT_TROUBLE;
    }
    if (request->files && (request->span.has_from || request->span.has_to)) {
        tim_inform("--write-files writes the whole run, so it cannot go with --from or --to");
        return TIM_EXIT_TROUBLE;
    }
    struct tim_inputs inputs;
    tim_inputs_read(&inputs, count ? paths : &configured, TIM_MAX(count, 1), request->all_runs);
    tim_names_add(&inputs.profile, false);
    bool written = inputs.profile.processes.count > 0 &&
                   tim_span_apply(&request->span, &inputs.profile) &&
                   write_report(request, &inputs);
    if (request->files && inputs.profile.processes.count > 0)
        written &=
            tim_report_write_files(&inputs.profile, count ? *paths : configured, request->files);
    tim_profile_free(&inputs.profile);
    return written && !inputs.failures ? 0 : TIM_EXIT_TROUBLE;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        { "format", required_argument, NULL, 'f' }, { "output", required_argument, NULL, 'o' },
        { "by", required_argument, NULL, 'b' },     { "all-runs", no_argument, NULL, 'a' },
        { "lines", no_argument, NULL, 'l' },        { "write-files", optional_argument, NULL, 'w' },
        { "from", required_argument, NULL, '<' },   { "to", required_argument, NULL, '>' },
        { "help", no_argument, NULL, 'h' },         { 0 },
    };
    struct request request = { .format = &tim_format_text, .grouping = TIM_MERGE_ALL };
    for (bool valid = true; valid;) {
        switch (tim_next_option("timemory report", argc, argv, ":o:h", options)) {
        case 'f':
            valid = choose_format(&request, optarg);
            break;
        case 'o':
            request.output = optarg;
            break;
        case 'b':
            valid = choose_grouping(&request, optarg);
            break;
        case 'a':
            request.all_runs = true;
            break;
        case 'l':
            request.lines = true;
            break;
        case 'w':
            request.files = optarg ? optarg : "";
            break;
        case '<':
            valid = request.span.has_from = tim_read_seconds(optarg, 0, &request.span.from);
            break;
        case '>':
            valid = request.span.has_to = tim_read_seconds(optarg, 0, &request.span.to);
            break;
        case 'h':
            print_help();
            return 0;
        case -1:
            return report_on(&request, argv + optind, (size_t) (argc - optind));
        default:
            valid = false;
        }
    }
    return TIM_EXIT_TROUBLE;
}

const struct tim_subcommand tim_subcommand_report = {
    .name = "report",
    .summary = "Show the call tree of a finished, killed or running program",
    .run = run,
};
