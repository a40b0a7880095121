/* `timemory run`: measures a program that need not know of timemory. */
#include "cli/run.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/runner.h"
#include "cli/subcommand.h"
#include "os/objects.h"
#include "settings/settings.h"

/* Says what a word that names no program may have been meant as. */
static void explain_slip(const char *word, const char *word_before)
{
    char first[PATH_MAX], found[PATH_MAX];
    snprintf(first, sizeof first, "%.*s", (int) strcspn(word, " "), word);
    if (tim_run_finds(word, found))
        return;
    if (word[strcspn(word, "=/ ")] == '=')
        tim_inform("to set a variable, put it before 'timemory run'");
    else if (tim_run_finds(first, found))
        tim_inform("leave out the quotes around the command, or put 'sh -c' before it");
    else if (strcmp(word_before, "--sample") == 0
                 ? *word >= '0' && *word <= '9'
                 : strcmp(word_before, "--functions") == 0 && !strchr(word, '/'))
        tim_inform("a value for this option needs '=', as in '%s=%.80s'", word_before, word);
}

int tim_run_command(int argc, char **argv)
{
    static struct tim_run run = { .label = "" };

    tim_settings_read_environment();
    int status = tim_run_read_options(&run, argc, argv);
    if (status >= 0)
        return status;
    if (run.target)
        return tim_run_attach(&run);
    if (!tim_run_prepare_environment(&run))
        return TIM_EXIT_TROUBLE;

    int error = tim_run_start(&run);
    if (error) {
        tim_run_remove_folders(&run);
        tim_run_explain_failure(run.arguments[0], error);
        explain_slip(run.arguments[0], run.arguments[-1]);
        return error == ENOENT ? TIM_EXIT_NOT_FOUND : TIM_EXIT_NOT_EXECUTABLE;
    }
    /* Each dlopen makes our own copy of the library look again, and it would measure us. */
    unsetenv(TIM_RUNNER_VARIABLE);
    tim_run_explain_obstacle(run.arguments[0]);
    tim_run_write_outcome(&run);
    tim_run_wait(&run);
    tim_run_write_outcome(&run);
    tim_run_collect_profiles(&run);
    tim_run_summarize(&run);
    return tim_run_end_likewise(&run);
}

/* Keeps our own copy of the library from acting on what is set for the program. */
TIM_NOTE_POINTING_TO(TIM_COMMAND_NOTE, tim_subcommand_run);

const struct tim_subcommand tim_subcommand_run = {
    .name = "run",
    .summary = "Measure a program without rebuilding it",
    .run = tim_run_command,
};
