/* How the program ended and what it used, which `timemory run` keeps in a profile of its own. */
#include "cli/run.h"

#include <stdio.h>
#include <sys/wait.h>

#include "base/log.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/process.h"
#include "profile/outcome.h"
#include "settings/launch.h"

#define LONGEST_COMMAND 2048

static uint64_t to_ns(struct timeval time)
{
    return (uint64_t) time.tv_sec * TIM_NS_PER_SECOND + (uint64_t) time.tv_usec * 1000;
}

struct tim_outcome tim_run_outcome(const struct tim_run *run)
{
    static char command[LONGEST_COMMAND];
    size_t used = 0;
    for (char **word = run->arguments; *word && used < sizeof command; word++)
        used += (size_t) snprintf(command + used, sizeof command - used, "%s%s", used ? " " : "",
                                  *word);
    struct tim_outcome outcome = { .run = run->id,
                                   .command = command,
                                   .label = run->label,
                                   .delay_ns = (uint64_t) run->delay_ns };
    if (run->has_ended) {
        outcome.ending = WIFSIGNALED(run->status) ? TIM_ENDING_SIGNAL : TIM_ENDING_EXIT;
        outcome.ending = run->attached_until ? run->attached_until : outcome.ending;
        outcome.code = WIFSIGNALED(run->status) ? WTERMSIG(run->status) : WEXITSTATUS(run->status);
        outcome.elapsed_ns = (uint64_t) run->elapsed_ns;
        outcome.user_ns = to_ns(run->usage.ru_utime);
        outcome.system_ns = to_ns(run->usage.ru_stime);
        outcome.peak_bytes = (uint64_t) run->usage.ru_maxrss * 1024;
    }
    return outcome;
}

void tim_run_write_outcome(const struct tim_run *run)
{
    if (!run->writes_files)
        return;
    char host[TIM_HOST_NAME_SIZE];
    char boot_id[TIM_BOOT_ID_SIZE];
    tim_host_name(host);
    tim_boot_id(boot_id);
    struct tim_outcome outcome = tim_run_outcome(run);
    struct tim_process process = { .run = run->id,
                                   .host = host,
                                   .boot_id = boot_id,
                                   .command = outcome.command,
                                   .pid = run->pid,
                                   .rank = tim_launch_rank(),
                                   .started_ns = run->started_ns,
                                   .started_boottime_ns = run->started_boottime_ns };
    char path[PATH_MAX];
    int result = tim_run_choose_name(path, run, "run-", &process);
    result = result < 0 ? result : tim_outcome_write(path, &process, &outcome);
    if (result < 0)
        tim_warn("cannot write to '%.800s': %s", run->folder, tim_error_text(result));
}
