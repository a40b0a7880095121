/* `timemory top`: where a running job's threads are, and where their time has lately gone. */
#include "cli/top.h"

#include <stdio.h>
#include <unistd.h>

#include "base/log.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cli/subcommand.h"
#include "os/clock.h"

#define SNAPSHOT_NS (TIM_NS_PER_SECOND / 2)

static void print_help(void)
{
    fputs("Usage: timemory top PATH|PID\n"
          "\n"
          "Shows where each thread of a running job is, and the busiest regions of the last\n"
          "seconds. It only reads. When not on a terminal, it prints one snapshot.\n"
          "PATH is an output folder (its newest run), a run's folder or a .tim file.\n"
          "PID is a process of the job, or one that started it.\n"
          "\n"
          "Keys:\n"
          "  q                  Quit\n"
          "  s                  Sort by self time, total time, laps or name\n"
          "  Up, Down, j, k     Scroll; also PgUp, PgDn, Home and End\n"
          "  Tab                Scroll the other list\n"
          "\n"
          "Options:\n"
          "  -h, --help         Show this help\n",
          stdout);
}

static void end_line(struct tim_top_page *page)
{
    tim_emit_char(page->terminal.out, '\n');
}

static bool print_snapshot(struct tim_top_job *job)
{
    if (!job->has_ended) {
        tim_clock_sleep(SNAPSHOT_NS);
        tim_top_look(job);
    }
    struct tim_output output;
    if (!tim_output_open(&output, NULL))
        return false;
    struct tim_top_page page = { .end_line = end_line };
    tim_terminal_open(&page.terminal, &output.emitter, output.width);
    tim_top_draw(&page, job);
    return tim_output_close(&output, 0) && !job->problem[0];
}

static int run(int argc, char **argv)
{
    static const struct option options[] = { { "help", no_argument, NULL, 'h' }, { 0 } };
    static struct tim_top_job job;

    int code = tim_next_option("timemory top", argc, argv, ":h", options);
    if (code == 'h')
        print_help();
    if (code != -1)
        return code == 'h' ? 0 : TIM_EXIT_TROUBLE;
    if (argc - optind != 1) {
        tim_inform("name one output folder or process, as in 'timemory top "
                   "timemory-<program>-output'");
        return TIM_EXIT_TROUBLE;
    }
    bool on_terminal = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
    bool shown = tim_top_open(&job, argv[optind]) &&
                 ((on_terminal && tim_top_show(&job)) || print_snapshot(&job));
    tim_top_close(&job);
    return shown ? 0 : TIM_EXIT_TROUBLE;
}

const struct tim_subcommand tim_subcommand_top = {
    .name = "top",
    .summary = "Watch where a running program's threads are",
    .run = run,
};
