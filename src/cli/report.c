/* `timemory report`: merges profiles and writes them in one of the formats. */
#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/log.h"
#include "cli/inputs.h"
#include "cli/names.h"
#include "cli/report_files.h"
#include "cli/report_options.h"
#include "cli/roofline_kept.h"
#include "cli/run_sets.h"
#include "cli/subcommand.h"
#include "os/file.h"
#include "profile/hotspots.h"
#include "profile/ranks.h"
#include "profile/under.h"
#include "report/formats/scaling.h"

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

static bool open_output(struct tim_report_request *request, struct tim_output *output)
{
    if (!suits_profile(&request->report) || !tim_output_open(output, request->output))
        return false;
    request->report.width = output->width;
    request->report.has_colour = tim_output_has_colour(output, request->colour);
    return true;
}

/* It is of the whole run, so it would show what an option has left out. */
static bool find_roofline(const struct tim_report_request *request, const struct tim_inputs *inputs,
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

static bool write_report(struct tim_report_request *request, const struct tim_inputs *inputs)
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

static bool report_merged(struct tim_report_request *request, char *const *paths, size_t count)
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

static bool report_scaling(struct tim_report_request *request, char *const *paths, size_t count)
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

static bool report_on(struct tim_report_request *request, char *const *paths, size_t count)
{
    return tim_report_options_agree(request) &&
           (request->scaling ? report_scaling : report_merged)(request, paths, count);
}

static bool report_on_default(struct tim_report_request *request)
{
    char *configured = getenv("TIMEMORY_OUTPUT_PATH");
    if (configured && *configured)
        return report_on(request, &configured, 1);
    glob_t found = { 0 };
    tim_find_default_folders(&found);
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

static int run(int argc, char **argv)
{
    struct tim_report_request request;
    int status = tim_report_read_options(&request, argc, argv);
    if (status < 0) {
        bool is_done = optind < argc ? report_on(&request, argv + optind, (size_t) (argc - optind))
                                     : report_on_default(&request);
        status = is_done ? 0 : TIM_EXIT_TROUBLE;
    }
    if (request.report.shape.match)
        regfree(&request.match);
    return status;
}

const struct tim_subcommand tim_subcommand_report = {
    .name = "report",
    .summary = "Show the call tree of a finished, killed or running program",
    .run = run,
};
