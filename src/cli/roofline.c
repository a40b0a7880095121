/* `timemory roofline`, also called timemory-roofline: places regions under the machine's roofs. */
#include "cli/roofline.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/log.h"
#include "cli/output.h"
#include "cli/subcommand.h"
#include "ert/ert.h"
#include "os/file.h"
#include "profile/ranks.h"
#include "settings/settings.h"

#define MOST_ROWS 40

/* What the options say replaces what was kept with the run. */
static bool apply_choices(const struct tim_roofline_request *request, struct tim_roofline *roofline)
{
    roofline->type = request->type ? request->type : roofline->type;
    roofline->levels = request->levels ? request->levels : roofline->levels;
    roofline->threads = request->threads ? request->threads : roofline->threads;
    roofline->rank = request->rank;
    if (request->type && request->type->counts_instructions) {
        if (!TIM_ARRAY_RESERVE(roofline->roofs, 1))
            return false;
        roofline->roofs.items[0] = request->instruction_roof;
        roofline->roofs.count = 1;
    }
    if (request->roofs && !tim_read_roofs(&roofline->roofs, request->roofs))
        return false;
    if (roofline->roofs.count > 0 || !tim_roofline_is_of_gpu(roofline->type) ||
        tim_ert_count_gpus(true) > 0)
        return true;
    tim_inform("%s needs a GPU to measure, or --roofs with the file of 'timemory ert --gpu'",
               roofline->type->name);
    return false;
}

static bool has_both_counts(const struct tim_roofline_type *type, const struct tim_profile *op,
                            const struct tim_profile *ai)
{
    return tim_roofline_is_counted(type, op, type->operations) &&
           tim_roofline_is_counted(type, ai, type->traffic);
}

static bool find_in_pair(const struct tim_roofline_request *request, struct tim_roofline *roofline,
                         const struct tim_profile *op)
{
    struct tim_inputs ai;
    tim_inputs_read(&ai, &request->results[TIM_MODE_AI], 1, false);
    for (size_t i = 0; !request->type && i < TIM_ROOFLINE_TYPES; i++)
        if (!has_both_counts(roofline->type, op, &ai.profile) &&
            has_both_counts(&tim_roofline_types[i], op, &ai.profile))
            roofline->type = &tim_roofline_types[i];
    const struct tim_roofline_type *type = roofline->type;
    bool has_counts = !ai.failures && has_both_counts(type, op, &ai.profile);
    if (!ai.failures && !has_counts)
        tim_inform("-op needs the %s of %s, and -ai its %s", type->operations, type->component,
                   type->traffic);
    int result = has_counts ? tim_roofline_find_regions(roofline, op, &ai.profile) : 0;
    if (result < 0)
        tim_inform("cannot place the regions: %s", tim_error_text(result));
    tim_profile_free(&ai.profile);
    return has_counts && result == 0;
}

static void explain_no_regions(const struct tim_roofline_request *request,
                               const struct tim_roofline *roofline,
                               const struct tim_profile *profile)
{
    const struct tim_roofline_type *type = roofline->type;
    const char *obstacle =
        request->program && !request->is_declared ? tim_roofline_obstacle(type) : NULL;
    if (request->rank >= 0 && (uint32_t) request->rank >= tim_profile_rank_count(profile))
        tim_inform("the run has no rank %d", request->rank);
    else if (roofline->has_untimed_work)
        tim_inform("work was declared, but in no region that measures wall_clock");
    else if (!roofline->is_declared)
        tim_inform("the two runs counted no region in common");
    else if (!request->program && !request->is_declared &&
             (tim_roofline_is_counted(type, profile, type->operations) ||
              tim_roofline_is_counted(type, profile, type->traffic)))
        tim_inform("counters need two runs; name them with -ai and -op");
    else
        tim_inform("no region has any work; call timemory_declare_work(operations, bytes) in one");
    if (obstacle && !roofline->has_untimed_work)
        tim_inform("%s is not available: %s", type->component, obstacle);
}

static bool find_regions(const struct tim_roofline_request *request, struct tim_kept_roofline *kept,
                         const struct tim_inputs *inputs)
{
    const struct tim_profile *profile = &inputs->profile;
    if (request->rank >= 0 && tim_profile_has_summary(profile)) {
        tim_inform(
            "--rank needs the rows of each rank, and this job kept only their summary; raise "
            "TIMEMORY_RANK_DETAIL for the next");
        return false;
    }
    if (request->results[TIM_MODE_OP]
            ? !find_in_pair(request, &kept->roofline, profile)
            : !tim_kept_roofline_find_regions(kept, profile, request->is_declared))
        return false;
    kept->roofline.is_incomplete |= inputs->failures > 0;
    if (kept->roofline.points.count == 0)
        explain_no_regions(request, &kept->roofline, profile);
    return kept->roofline.points.count > 0;
}

static bool print_table(const struct tim_roofline_request *request,
                        const struct tim_roofline *roofline)
{
    struct tim_output output;
    if (!tim_output_open(&output, NULL))
        return false;
    struct tim_terminal terminal;
    tim_terminal_open(&terminal, &output.emitter, output.width);
    terminal.has_colour = tim_output_has_colour(&output, TIM_COLOUR_AUTO);
    tim_roofline_write_text(roofline, &terminal, request->is_verbose ? SIZE_MAX : MOST_ROWS);
    return tim_output_close(&output, 0);
}

static bool draw(const struct tim_roofline_request *request, struct tim_kept_roofline *kept,
                 const struct tim_inputs *inputs)
{
    struct tim_roofline *roofline = &kept->roofline;
    /* A damaged file of kept roofs is no obstacle if others are given. */
    if (!request->program && !((tim_kept_roofline_read_beside(kept, inputs) || request->roofs) &&
                               apply_choices(request, roofline)))
        return false;
    if (!find_regions(request, kept, inputs) ||
        (roofline->roofs.count == 0 &&
         !tim_roofline_measure(roofline, &inputs->profile, request->seconds)))
        return false;
    bool is_placed = tim_roofline_place(roofline);
    /* Only a run's first roofs are kept, and after its own launch also if they do not suit. */
    if (request->program || (is_placed && !kept->was_read && !request->results[TIM_MODE_OP]))
        tim_kept_roofline_write(kept);
    return is_placed && print_table(request, roofline) &&
           tim_roofline_write_files(request, roofline);
}

static bool read_and_draw(const struct tim_roofline_request *request,
                          struct tim_kept_roofline *kept)
{
    char *one = request->program ? kept->folder : request->results[TIM_MODE_OP];
    struct tim_inputs inputs;
    tim_inputs_read(&inputs, one ? &one : request->paths, one ? 1 : request->path_count, false);
    bool has_profile = inputs.profile.processes.count > 0;
    if (!has_profile && !one && access(request->paths[0], X_OK) == 0)
        tim_inform("to run a program, put '--' before it");
    bool is_drawn = has_profile && draw(request, kept, &inputs);
    tim_profile_free(&inputs.profile);
    return is_drawn && !inputs.failures;
}

static int run(int argc, char **argv)
{
    static struct tim_roofline_request request;
    static struct tim_kept_roofline kept;

    int status = tim_roofline_read_options(&request, argc, argv);
    if (status >= 0)
        return status;
    status = 0;
    unsetenv("TIMEMORY_RUN_ID"); /* a second roofline must not add to the runs of the first */
    tim_settings_read_environment();
    tim_kept_roofline_init(&kept);
    bool is_drawn = tim_roofline_can_draw(&request) &&
                    (!request.program || (apply_choices(&request, &kept.roofline) &&
                                          tim_roofline_run_program(&request, &kept, &status))) &&
                    read_and_draw(&request, &kept);
    tim_roofline_free(&kept.roofline);
    return status || is_drawn ? status : TIM_EXIT_TROUBLE;
}

const struct tim_subcommand tim_subcommand_roofline = {
    .name = "roofline",
    .program = "timemory-roofline",
    .summary = "Say whether memory or arithmetic bounds each region",
    .run = run,
};
