/* Runs the program, each time through a `timemory run` of its own: that stands in for the program,
 * down to closing its descriptors and dying by its signal. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <timemory/component.h>
#include <unistd.h>

#include "base/log.h"
#include "cli/roofline.h"
#include "cli/run.h"
#include "cli/runs.h"
#include "cli/subcommand.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/libc.h"
#include "settings/launch.h"
#include "settings/paths.h"
#include "settings/settings.h"

#define DECLARED TIM_MODES

struct launches {
    const struct tim_roofline_request *request;
    struct tim_kept_roofline *kept;
    char output[PATH_MAX];
    int status;
};

const char *tim_roofline_obstacle(const struct tim_roofline_type *type)
{
    return timemory_component_unavailable(timemory_component_find(type->component));
}

static bool set_mode(const struct tim_roofline_type *type, int mode)
{
    return tim_run_set_variable("TIMEMORY_ROOFLINE_MODE", tim_mode_names[mode]) &&
           tim_run_set_variable("TIMEMORY_ROOFLINE_MODE_CPU", tim_mode_names[mode]) &&
           tim_run_set_variable("TIMEMORY_ROOFLINE_MODE_GPU", tim_mode_names[mode]) &&
           (!type->counts_instructions ||
            tim_run_set_variable("TIMEMORY_INSTRUCTION_ROOFLINE", "on"));
}

/* The component to add for timing declared work, unless one has been chosen. */
static const char *gpu_timer(const char *chosen)
{
    for (size_t i = 0; i < TIM_GPU_TIMERS; i++)
        if (strcasestr(chosen, tim_gpu_timers[i]))
            return "";
    size_t first = 0; /* whether the last is available shows only in a program that has HIP */
    while (first < TIM_GPU_TIMERS - 1 &&
           timemory_component_unavailable(timemory_component_find(tim_gpu_timers[first])))
        first++;
    return tim_gpu_timers[first];
}

static _Noreturn void become_runner(const struct launches *launches, int mode, const char *id)
{
    const struct tim_roofline *roofline = &launches->kept->roofline;
    const char *chosen = tim_setting_text(TIM_SETTING_COMPONENTS);
    chosen = *chosen ? chosen : tim_setting_text(TIM_SETTING_GLOBAL_COMPONENTS);
    char components[4096];
    /* Also with counters, since declared work stands in if they count nothing. */
    bool is_gpu = tim_roofline_is_of_gpu(roofline->type);
    bool needs_cpu_time = mode != TIM_MODE_AI && !roofline->threads && !is_gpu;
    if (is_gpu)
        setenv("TIMEMORY_CUPTI_ACTIVITY_LEVEL", "0", false); /* copies are not the kernels' time */
    snprintf(components, sizeof components, "wall_clock,%s,%s,%s",
             mode != DECLARED ? roofline->type->component
             : is_gpu         ? gpu_timer(chosen)
                              : "",
             needs_cpu_time ? "process_cpu_clock" : "", chosen);
    const char *first[] = { "timemory", "run", "-o", launches->output, "-c", components, "--" };
    size_t count = 0;
    while (launches->request->program[count])
        count++;
    const char **arguments = calloc(TIM_COUNT_OF(first) + count + 1, sizeof *arguments);
    if (arguments && tim_run_set_variable("TIMEMORY_RUN_ID", id) &&
        (mode == DECLARED || set_mode(roofline->type, mode))) {
        memcpy(mempcpy(arguments, first, sizeof first), launches->request->program,
               count * sizeof *arguments);
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        execv("/proc/self/exe", (char **) arguments);
        tim_inform("cannot start 'timemory run': %s", tim_error_text(-errno));
    }
    _exit(TIM_EXIT_TROUBLE);
}

/* As system() does, we leave the terminal's signals to the program. Returns a shell's status. */
static int launch(const struct launches *launches, int mode, const char *id)
{
    static const int signals[] = { SIGINT, SIGQUIT, SIGCHLD };
    struct sigaction earlier[TIM_COUNT_OF(signals)];
    for (size_t i = 0; i < TIM_COUNT_OF(signals); i++)
        sigaction(signals[i],
                  &(struct sigaction){ .sa_handler = signals[i] == SIGCHLD ? SIG_DFL : SIG_IGN },
                  &earlier[i]);
    pid_t child = fork();
    int status = 0;
    if (child < 0 || (child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)) {
        tim_inform("cannot run the program: %s", tim_error_text(-errno));
        status = TIM_EXIT_TROUBLE << 8;
    }
    for (size_t i = 0; i < TIM_COUNT_OF(signals); i++)
        sigaction(signals[i], &earlier[i], NULL);
    if (child == 0)
        become_runner(launches, mode, id);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static bool name_folder(char folder[PATH_MAX], const struct launches *launches, const char *run)
{
    return snprintf(folder, PATH_MAX, "%s/runs/%s", launches->output, run) < PATH_MAX;
}

/* A step of Slurm is a run of its own, which leaves ours with nothing but the launcher. */
static void follow_launcher(const struct launches *launches, char run[NAME_MAX + 1],
                            int64_t from_ns)
{
    char folder[PATH_MAX];
    struct tim_inputs inputs;
    if (!name_folder(folder, launches, run))
        return;
    tim_inputs_read(&inputs, &(char *){ folder }, 1, false);
    bool has_rows = inputs.profile.components.count > 0;
    tim_profile_free(&inputs.profile);
    struct tim_stored_runs stored = { 0 };
    if (!has_rows && tim_stored_runs_read(&stored, launches->output) && stored.runs.count > 0) {
        const struct tim_stored_run *newest = &stored.runs.items[stored.runs.count - 1];
        if (newest->started_ns >= from_ns)
            snprintf(run, NAME_MAX + 1, "%s", newest->name);
    }
    tim_stored_runs_free(&stored);
}

static bool run_once(struct launches *launches, int mode)
{
    char run[NAME_MAX + 1], folder[PATH_MAX];
    snprintf(run, sizeof run, "%.200s%s%s", tim_launch_run_id(), mode == DECLARED ? "" : "-",
             mode == DECLARED ? "" : tim_mode_names[mode]);
    int64_t from_ns = tim_clock_ns(CLOCK_REALTIME);
    int status = launch(launches, mode, run);
    launches->status = launches->status ? launches->status : status;
    if (!name_folder(folder, launches, run) || !tim_file_exists(folder))
        return false; /* it never started, and the runner has said why */
    if (status != 0 && !launches->request->keeps_going) {
        tim_inform("the program failed, so there is no roofline; --keep-going draws one anyway");
        return false;
    }
    if (status == 128 + SIGINT && mode == TIM_MODE_AI && launches->request->rerun < 0) {
        tim_inform("the first of the two runs was interrupted, so there is no roofline");
        return false;
    }
    follow_launcher(launches, run, from_ns);
    if (mode != DECLARED)
        memcpy(launches->kept->runs[mode], run, sizeof run);
    return mode == TIM_MODE_AI || name_folder(launches->kept->folder, launches, run);
}

/* The newest roofline of this type with counters gives the other run, and roofs if there are none.
 */
static bool take_earlier(const struct launches *launches)
{
    struct tim_kept_roofline *kept = launches->kept;
    struct tim_stored_runs stored = { 0 };
    bool is_found = false;
    if (tim_file_exists(launches->output))
        tim_stored_runs_read(&stored, launches->output);
    for (size_t i = stored.runs.count; !is_found && i-- > 0;) {
        struct tim_kept_roofline earlier;
        tim_kept_roofline_init(&earlier);
        is_found = tim_kept_roofline_read(&earlier, stored.runs.items[i].folder) &&
                   *earlier.runs[TIM_MODE_OP] && earlier.roofline.type == kept->roofline.type &&
                   name_folder(kept->folder, launches, earlier.runs[TIM_MODE_OP]);
        if (is_found)
            memcpy(kept->runs, earlier.runs, sizeof kept->runs);
        if (is_found && kept->roofline.roofs.count == 0) {
            tim_roofs none = kept->roofline.roofs;
            kept->roofline.roofs = earlier.roofline.roofs;
            earlier.roofline.roofs = none;
        }
        tim_roofline_free(&earlier.roofline);
    }
    tim_stored_runs_free(&stored);
    if (!is_found)
        tim_inform("--rerun needs an earlier %s with counters in '%.800s'",
                   kept->roofline.type->name, launches->output);
    return is_found;
}

static bool prepare(struct launches *launches, const char *obstacle)
{
    const struct tim_roofline_request *request = launches->request;
    const struct tim_roofline_type *type = launches->kept->roofline.type;
    tim_launch_set_command(INT_MAX, (const char *const *) request->program);
    if (tim_launch_size() > 1)
        tim_inform("each rank would measure the roofs at once; put the launcher after the '--'");
    else if (!tim_setting_flag(TIM_SETTING_FILE_OUTPUT) || !tim_setting_flag(TIM_SETTING_ENABLED))
        tim_inform("a roofline needs a profile, but TIMEMORY_FILE_OUTPUT or _ENABLED is off");
    else if (obstacle && (request->rerun >= 0 || type->counts_instructions))
        tim_inform("this needs %s, which is not available: %s", type->component, obstacle);
    else if (tim_output_folder(launches->output) < 0)
        tim_inform("the name of the output folder is too long");
    else
        return request->rerun < 0 || take_earlier(launches);
    return false;
}

/* Whether a GPU's counters may be read shows only when a kernel is launched. */
static bool gives_way_to_declared_work(const struct launches *launches)
{
    const struct tim_roofline_type *type = launches->kept->roofline.type;
    char folder[PATH_MAX];
    if (!tim_roofline_is_of_gpu(type) || type->counts_instructions ||
        !name_folder(folder, launches, launches->kept->runs[TIM_MODE_AI]))
        return false;
    struct tim_inputs inputs;
    tim_inputs_read(&inputs, &(char *){ folder }, 1, false);
    bool is_counted = tim_roofline_is_counted(type, &inputs.profile, type->traffic);
    tim_profile_free(&inputs.profile);
    if (!is_counted)
        tim_inform("%s counted no kernel, so the second run takes declared work", type->component);
    return !is_counted;
}

static bool run_twice(struct launches *launches)
{
    if (!run_once(launches, TIM_MODE_AI))
        return false;
    if (!gives_way_to_declared_work(launches))
        return run_once(launches, TIM_MODE_OP);
    *launches->kept->runs[TIM_MODE_AI] = '\0';
    return run_once(launches, DECLARED);
}

bool tim_roofline_run_program(const struct tim_roofline_request *request,
                              struct tim_kept_roofline *kept, int *status)
{
    struct launches launches = { request, .kept = kept };
    const char *obstacle = request->is_declared ? NULL : tim_roofline_obstacle(kept->roofline.type);
    bool has_run = prepare(&launches, obstacle);
    if (request->is_declared || obstacle)
        has_run = has_run && run_once(&launches, DECLARED);
    else if (request->rerun >= 0)
        has_run = has_run && run_once(&launches, request->rerun);
    else
        has_run = has_run && run_twice(&launches);
    *status = launches.status;
    return has_run;
}
