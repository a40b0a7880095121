/* `timemory nvml`, also called timemory-nvml: watches NVIDIA's GPUs from outside. */
#include "cli/nvml.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "cli/output.h"
#include "cli/run.h"
#include "cli/subcommand.h"
#include "os/clock.h"
#include "os/file.h"
#include "settings/launch.h"
#include "settings/paths.h"
#include "settings/settings.h"

static struct tim_nvml_watch watch;
static char path[PATH_MAX];
static int64_t started_ns, next_poll_ns;
static bool is_polling, is_written;

static int64_t age(void)
{
    return tim_clock_ns(CLOCK_MONOTONIC) - started_ns;
}

static bool is_at_limit(void)
{
    return watch.polls == watch.options.max_samples;
}

static void poll_devices(void)
{
    const struct tim_nvml_options *options = &watch.options;
    watch.elapsed_ns = age();
    watch.polls++;
    for (size_t i = 0; i < watch.devices.count; i++) {
        struct tim_nvml_device *device = &watch.devices.items[i];
        struct tim_nvml_sample sample = { .epoch_ns = tim_clock_ns(CLOCK_REALTIME),
                                          .elapsed_ns = age() };
        tim_nvml_read(&watch, device, &sample);
        tim_nvml_add(device, &sample, options->buffer_count);
        if ((options->verbose > 0 || options->debug) && !options->quiet)
            tim_nvml_print_sample(device, &sample);
    }
}

static void stop_polling(void)
{
    is_polling = false;
    is_written = tim_nvml_write_json(path, &watch, true);
    tim_nvml_close();
}

/* Polls that were missed, as while we were stopped, are not made up for. */
static void poll_if_due(void)
{
    if (!is_polling || age() < next_poll_ns)
        return;
    poll_devices();
    if (is_at_limit())
        stop_polling();
    else if (watch.options.dump_interval && watch.polls % watch.options.dump_interval == 0)
        tim_nvml_write_json(path, &watch, false);
    int64_t period_ns = (int64_t) (watch.options.sample_interval * TIM_NS_PER_SECOND);
    next_poll_ns = (age() / period_ns + 1) * period_ns;
}

/* With signals blocked, so that NVML's threads take none. */
static void start_polling(void)
{
    tim_run_fill_standard_streams(); /* or a line could be printed into one of NVML's devices */
    const char *problem = tim_nvml_open(&watch);
    if (problem) {
        tim_inform("nvml cannot watch the GPUs: %s", problem);
        return;
    }
    if (!watch.options.quiet)
        tim_nvml_print_devices(&watch);
    is_polling = true;
    started_ns = tim_clock_ns(CLOCK_MONOTONIC);
    poll_if_due();
}

/* No earlier: the command must not inherit NVML's descriptors, and starting it closes ours. */
static void start_before_command(pid_t child)
{
    (void) child;
    start_polling();
}

/* Until the next poll is due. Returns a signal's number, or -1. */
static int wait_for_signal(const sigset_t *signals, siginfo_t *info)
{
    int64_t left = TIM_MAX(next_poll_ns - age(), 0);
    struct timespec timeout = { left / TIM_NS_PER_SECOND, left % TIM_NS_PER_SECOND };
    return sigtimedwait(signals, info, is_polling ? &timeout : NULL);
}

static void follow_command(struct tim_run *run)
{
    sigset_t all;
    sigfillset(&all);
    for (;;) {
        siginfo_t info;
        pid_t changed = waitpid(run->pid, &run->status, WNOHANG | WUNTRACED);
        if (changed > 0 && WIFSTOPPED(run->status))
            tim_run_stop_likewise(WSTOPSIG(run->status));
        else if (changed != 0)
            break;
        else if (wait_for_signal(&all, &info) > 0 && info.si_signo != SIGCHLD)
            tim_run_pass_on(run, &info);
        poll_if_due();
    }
    tim_run_end_witness();
}

static void poll_until_interrupted(void)
{
    static const int endings[] = { SIGINT, SIGTERM, SIGHUP };

    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < TIM_COUNT_OF(endings); i++) {
        struct sigaction action;
        if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&signals, endings[i]);
    }
    sigprocmask(SIG_BLOCK, &signals, NULL);
    start_polling();
    while (is_polling && wait_for_signal(&signals, NULL) < 0)
        poll_if_due();
}

static void forget_devices(void)
{
    for (size_t i = 0; i < watch.devices.count; i++)
        tim_nvml_forget(&watch.devices.items[i]);
    TIM_ARRAY_FREE(watch.devices);
}

/* The last poll completes the energy. */
static void finish(void)
{
    if (is_polling) {
        poll_devices();
        stop_polling();
    }
    if (watch.polls && (!watch.options.quiet || !is_written)) {
        tim_nvml_print_summary(&watch);
        if (is_written)
            tim_inform("wrote %s", path);
    }
    forget_devices();
}

static bool name_output(int argc, char **argv)
{
    const char *stem = watch.options.output;
    char **named = *watch.options.command ? watch.options.command : argv;
    tim_launch_set_command((int) (argv + argc - named), (const char *const *) named);
    if (tim_expand_path(path, stem) == 0 && tim_output_add_extension(path, ".json"))
        return tim_output_can_write(path);
    tim_inform("cannot write %.200s...: %s", stem, tim_error_text(-ENAMETOOLONG));
    return false;
}

static int run_nvml(int argc, char **argv)
{
    static struct tim_run run = { .before_exec = start_before_command };

    int status = tim_nvml_read_options(&watch.options, argc, argv);
    if (status >= 0)
        return status;
    tim_settings_read_environment();
    if (!name_output(argc, argv))
        return TIM_EXIT_TROUBLE;
    run.arguments = watch.options.command;
    if (!*run.arguments) {
        poll_until_interrupted();
        finish();
        return is_written ? 0 : TIM_EXIT_TROUBLE;
    }
    int error = tim_run_start(&run);
    if (error) {
        tim_run_explain_failure(run.arguments[0], error);
        forget_devices();
        return error == ENOENT ? TIM_EXIT_NOT_FOUND : TIM_EXIT_NOT_EXECUTABLE;
    }
    follow_command(&run);
    finish();
    status = tim_run_end_likewise(&run);
    return status == 0 && watch.polls && !is_written ? TIM_EXIT_TROUBLE : status;
}

const struct tim_subcommand tim_subcommand_nvml = {
    .name = "nvml",
    .program = TIM_NVML_PROGRAM,
    .summary = "Watch the load, memory, power and energy of NVIDIA's GPUs",
    .run = run_nvml,
};
