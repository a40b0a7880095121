/* `timemory runs`: lists the runs in an output folder, and removes old ones. */
#include "cli/runs.h"

#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "cli/inputs.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cli/subcommand.h"
#include "os/clock.h"
#include "os/file.h"

struct request {
    bool prunes;
    bool is_dry_run;
    size_t keep;
    double age_ns;
    struct tim_terminal terminal;
};

static void print_help(void)
{
    fputs("Usage: timemory runs [FOLDER...] [OPTION...]\n"
          "\n"
          "Lists the runs in an output folder, oldest first. The default is\n"
          "$TIMEMORY_OUTPUT_PATH, or else each timemory-*-output here.\n"
          "\n"
          "Options:\n"
          "  --keep N          Remove all but the newest N runs\n"
          "  --older-than AGE  Remove the runs that ended more than AGE ago: 90s, 30m, 12h, 7d\n"
          "  -n, --dry-run     Only say what would be removed\n"
          "  -h, --help        Show this help\n"
          "\n"
          "With both --keep and --older-than, a run goes only if both say so. A run that may\n"
          "still be going stays, and so does any file that timemory did not write.\n",
          stdout);
}

static void say(const struct tim_terminal *terminal, const char *before, const char *path,
                const char *after)
{
    tim_emit_text(terminal->out, before);
    tim_terminal_write(terminal, path, strlen(path), INT_MAX);
    tim_emit_text(terminal->out, after);
    tim_emit_char(terminal->out, '\n');
}

static const char *reason_to_keep(const struct tim_stored_run *run)
{
    if (run->liveness == TIM_IS_ALIVE)
        return ": it is running";
    if (run->liveness == TIM_IS_ELSEWHERE)
        return ": it may be running on another host";
    return run->unread ? ": not all of it can be read" : NULL;
}

static bool prune_run(const struct request *request, const struct tim_stored_run *run)
{
    const struct tim_terminal *terminal = &request->terminal;
    if (reason_to_keep(run)) {
        say(terminal, "kept ", run->folder, reason_to_keep(run));
        return true;
    }
    int result = request->is_dry_run ? 0 : tim_stored_run_remove(run);
    if (result == 0)
        say(terminal, request->is_dry_run ? "would remove " : "removed ", run->folder, "");
    else if (result == -ENOTEMPTY)
        say(terminal, "removed the profiles in ", run->folder, ", and left its other files");
    else
        tim_inform("cannot remove %s: %s", run->folder, tim_error_text(result));
    return result == 0 || result == -ENOTEMPTY;
}

static bool prune(const struct request *request, const struct tim_stored_runs *stored)
{
    double now = (double) tim_clock_ns(CLOCK_REALTIME);
    bool succeeded = true;
    for (size_t i = 0; i + request->keep < stored->runs.count; i++) {
        const struct tim_stored_run *run = &stored->runs.items[i];
        if (request->age_ns == 0 || now - (double) run->ended_ns > request->age_ns)
            succeeded &= prune_run(request, run);
    }
    return succeeded;
}

static int visit_folders(struct request *request, char *const *paths, size_t count)
{
    struct tim_output output;
    if (!tim_output_open(&output, NULL))
        return TIM_EXIT_TROUBLE;
    tim_terminal_open(&request->terminal, &output.emitter, output.width);
    bool succeeded = true;
    for (size_t i = 0; i < count; i++) {
        struct tim_stored_runs stored;
        if (!tim_stored_runs_read(&stored, paths[i])) {
            succeeded = false;
        } else if (request->prunes) {
            succeeded &= prune(request, &stored);
        } else {
            if (count > 1)
                say(&request->terminal, i > 0 ? "\n" : "", paths[i], ":");
            tim_stored_runs_list(&request->terminal, &stored);
        }
        tim_stored_runs_free(&stored);
    }
    return tim_output_close(&output, 0) && succeeded ? 0 : TIM_EXIT_TROUBLE;
}

static int carry_out(struct request *request, char *const *paths, size_t count)
{
    if (request->is_dry_run && !request->prunes) {
        tim_inform("--dry-run goes with --keep or --older-than");
        return TIM_EXIT_TROUBLE;
    }
    char *configured = getenv("TIMEMORY_OUTPUT_PATH");
    if (count > 0 || (configured && *configured))
        return visit_folders(request, count ? paths : &configured, TIM_MAX(count, 1));

    /* Nothing is removed from a folder that we only guessed. */
    glob_t found = { 0 };
    int status = TIM_EXIT_TROUBLE;
    if (!request->prunes && tim_find_default_folders(&found))
        status = visit_folders(request, found.gl_pathv, found.gl_pathc);
    else
        tim_inform("name an output folder, as in 'timemory runs timemory-<program>-output', "
                   "or set TIMEMORY_OUTPUT_PATH");
    globfree(&found);
    return status;
}

static bool take_count(struct request *request, const char *text)
{
    size_t digits = strspn(text, "0123456789");
    if (digits == 0 || digits > 9 || text[digits]) {
        tim_inform("--keep needs a whole number of runs, not '%s'", text);
        return false;
    }
    request->keep = strtoul(text, NULL, 10);
    return request->prunes = true;
}

/* A bare number could be meant as days, and would then remove far too much. */
static bool take_age(struct request *request, const char *text)
{
    static const char units[] = "smhd";
    static const double seconds[] = { 1, 60, 3600, 86400 };
    char *end;
    double number = strtod(text, &end);
    const char *unit = *end && !end[1] ? strchr(units, *end) : NULL;
    if (!unit || end == text || end != text + strspn(text, "0123456789.")) {
        tim_inform("--older-than needs a number and s, m, h or d, as in 7d, not '%s'", text);
        return false;
    }
    request->age_ns = number * seconds[unit - units] * 1e9;
    return request->prunes = true;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        { "keep", required_argument, NULL, 'k' },
        { "older-than", required_argument, NULL, 'a' },
        { "dry-run", no_argument, NULL, 'n' },
        { "help", no_argument, NULL, 'h' },
        { 0 },
    };
    struct request request = { 0 };
    for (bool valid = true; valid;) {
        switch (tim_next_option("timemory runs", argc, argv, ":nh", options)) {
        case 'k':
            valid = take_count(&request, optarg);
            break;
        case 'a':
            valid = take_age(&request, optarg);
            break;
        case 'n':
            request.is_dry_run = true;
            break;
        case 'h':
            print_help();
            return 0;
        case -1:
            return carry_out(&request, argv + optind, (size_t) (argc - optind));
        default:
            valid = false;
        }
    }
    return TIM_EXIT_TROUBLE;
}

const struct tim_subcommand tim_subcommand_runs = {
    .name = "runs",
    .summary = "List the runs in an output folder, or remove old ones",
    .run = run,
};
