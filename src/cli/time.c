/* `timem` and `timemory time`: what a whole command used, measured from outside. */
#include "cli/time.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "build_options.h"
#include "cli/output.h"
#include "cli/subcommand.h"
#include "os/file.h"
#include "settings/launch.h"
#include "settings/paths.h"
#include "settings/variables.h"

#define LONGEST_DEFAULT_STEM 200

static bool append(char path[PATH_MAX], const char *text)
{
    size_t used = strlen(path);
    return (size_t) snprintf(path + used, PATH_MAX - used, "%s", text) < PATH_MAX - used;
}

static bool append_default_stem(char path[PATH_MAX], const char *command)
{
    char program[PATH_MAX];
    char name[LONGEST_DEFAULT_STEM];
    int length = (int) (tim_run_finds(command, (char[PATH_MAX]){ 0 }) ? strlen(command)
                                                                      : strcspn(command, " \t\n"));
    snprintf(program, sizeof program, "%.*s", length, command);
    snprintf(name, sizeof name, "%.*s", (int) sizeof name - 1, basename(program));
    return append(path, "timem-output/") && append(path, name);
}

static bool append_stem(char path[PATH_MAX], const char *stem, pid_t pid)
{
    for (const char *at = stem; *at; at++) {
        char piece[PATH_MAX];
        snprintf(piece, sizeof piece, "%c", *at);
        if (*at == '%' && at[1] && strchr("pmjrs", at[1])) {
            if (*++at == 'p')
                snprintf(piece, sizeof piece, "%d", (int) pid);
            else
                tim_expand_path(piece, (char[]){ '%', *at, '\0' });
        }
        if (!append(path, piece))
            return false;
    }
    return true;
}

static bool name_output(char path[PATH_MAX], const struct tim_time_options *options, pid_t pid)
{
    path[0] = '\0';
    bool fits = *options->output ? append_stem(path, options->output, pid)
                                 : append_default_stem(path, options->command[0]);
    if (fits && tim_output_add_extension(path, ".json"))
        return true;
    tim_inform("cannot write %.200s...: %s", path, tim_error_text(-ENAMETOOLONG));
    return false;
}

static bool prepare_output(const struct tim_time_options *options)
{
    int count = 0;
    while (options->command[count])
        count++;
    tim_variables_refresh();
    tim_launch_set_command(count, (const char *const *) options->command);
    char path[PATH_MAX];
    return name_output(path, options, getpid()) && tim_output_can_write(path);
}

static void announce(const struct tim_run *run)
{
    tim_inform("started process %d with these arguments:", (int) run->pid);
    for (char **argument = run->arguments; *argument; argument++)
        tim_print_line("  %s", *argument);
}

static int report(const struct tim_time_options *options, const struct tim_run *run,
                  struct tim_time_result *result, const char *path)
{
    struct tim_time_result *ranks = result;
    size_t count = options->joins_ranks ? tim_time_ranks_gather(result, &ranks) : 1;
    bool is_written = count && path && tim_time_write_json(path, options, ranks, count);
    if (!is_written || !options->quiet) {
        if (WIFSIGNALED(run->status))
            tim_inform("'%.400s' was killed by signal %d (%s)", options->command[0],
                       WTERMSIG(run->status), strsignal(WTERMSIG(run->status)));
        if (!options->joins_ranks)
            tim_time_print(options->command[0], "", result);
        else if (count)
            tim_time_ranks_print(options->command[0], ranks, count, options->shows_each_rank);
        if (is_written)
            tim_inform("wrote %s", path);
    }
    if (options->joins_ranks)
        tim_time_ranks_end(ranks, count);
    int status = WIFSIGNALED(run->status) ? 128 + WTERMSIG(run->status) : WEXITSTATUS(run->status);
    return status == 0 && count && options->output && !is_written ? TIM_EXIT_TROUBLE : status;
}

static int measure(const struct tim_time_options *options, struct tim_run *run,
                   enum tim_time_route route)
{
    tim_time_prepare(options);
    tim_time_events_prepare(options, run);
    int error = tim_run_start(run);
    if (error) {
        tim_run_explain_failure(run->arguments[0], error);
        return error == ENOENT ? TIM_EXIT_NOT_FOUND : TIM_EXIT_NOT_EXECUTABLE;
    }
    if (options->joins_ranks)
        tim_time_ranks_begin();
    if (options->verbose > 0 || options->debug)
        announce(run);

    struct tim_time_result result = { 0 };
    char path[PATH_MAX];
    bool has_path = options->output && name_output(path, options, run->pid);
    if (has_path && options->use_sample && options->buffer_size > 0)
        tim_time_history_spool(&result.history, path, (size_t) options->buffer_size);
    tim_time_watch(options, run, &result);
    tim_time_events_read(&result.events);

    /* The shell has said so, and nothing ran. */
    bool is_unknown = route == TIM_TIME_SHELL_NAME && WIFEXITED(run->status) &&
                      WEXITSTATUS(run->status) == TIM_EXIT_NOT_FOUND;
    int status = is_unknown && !options->joins_ranks
                     ? TIM_EXIT_NOT_FOUND
                     : report(options, run, &result, has_path ? path : NULL);
    tim_time_history_free(&result.history);
    return status;
}

int tim_time_main(int argc, char **argv)
{
    static struct tim_time_options options;
    static struct tim_run run;

    int status = tim_time_read_options(&options, argc, argv);
    if (status >= 0)
        return status;
    options.joins_ranks |= options.shows_each_rank || strcmp(argv[0], TIM_TIME_MPI_PROGRAM) == 0;
    if (options.output && !prepare_output(&options))
        return TIM_EXIT_TROUBLE;

    struct tim_arena arena = { 0 };
    enum tim_time_route route = tim_time_route_of(&options);
    run.arguments = route == TIM_TIME_DIRECT ? options.command
                                             : tim_time_shell_arguments(&options, route, &arena);
    run.withheld_signals = options.chooses_signals ? &options.withheld_signals : NULL;
    if (!run.arguments)
        tim_inform("out of memory");
    status = run.arguments ? measure(&options, &run, route) : TIM_EXIT_TROUBLE;
    tim_arena_free(&arena);
    return status;
}

const struct tim_subcommand tim_subcommand_time = {
    .name = "time",
    .program = TIM_TIME_PROGRAM,
    .summary = "Show the time, memory and I/O of a whole command",
    .absence = TIM_BUILD_TIMEM_REASON,
    .run = tim_time_main,
};
