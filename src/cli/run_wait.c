/* What `timemory run` does while its program runs. */
#include "cli/run.h"

#include <sys/wait.h>

#include "os/clock.h"

#define COPY_INTERVAL_NS TIM_NS_PER_SECOND
#define LONGEST_GRACE_NS (600 * TIM_NS_PER_SECOND)

/* A time limit's SIGKILL will take us too, and the node's memory may be wiped after it. So between
 * the two signals the checkpoints are kept fresh. Returns a signal's number, or -1. */
static int wait_for_signal(const struct tim_run *run, int64_t warned_ns, siginfo_t *info)
{
    static int64_t next_copy_ns;

    sigset_t all;
    sigfillset(&all);
    int64_t now = tim_clock_ns(CLOCK_MONOTONIC);
    if (!run->is_doomed || now - warned_ns > LONGEST_GRACE_NS)
        return sigwaitinfo(&all, info);
    if (now >= next_copy_ns) {
        tim_run_renew_checkpoints(run);
        now = tim_clock_ns(CLOCK_MONOTONIC);
        next_copy_ns = now + COPY_INTERVAL_NS;
    }
    int64_t left = next_copy_ns - now;
    return sigtimedwait(&all, info,
                        &(struct timespec){ left / TIM_NS_PER_SECOND, left % TIM_NS_PER_SECOND });
}

void tim_run_wait(struct tim_run *run)
{
    for (int64_t warned_ns = 0;;) {
        siginfo_t info;
        pid_t changed = wait4(run->pid, &run->status, WNOHANG | WUNTRACED, &run->usage);
        if (changed > 0 && WIFSTOPPED(run->status)) {
            tim_run_stop_likewise(WSTOPSIG(run->status));
        } else if (changed != 0) {
            break;
        } else if (wait_for_signal(run, warned_ns, &info) > 0 && info.si_signo != SIGCHLD) {
            tim_run_pass_on(run, &info);
            if (info.si_signo == SIGTERM) {
                run->is_doomed = true;
                warned_ns = tim_clock_ns(CLOCK_MONOTONIC);
            }
        }
    }
    run->elapsed_ns = tim_clock_ns(CLOCK_MONOTONIC) - run->started_monotonic_ns;
    run->has_ended = true;
    tim_run_end_witness();
}
