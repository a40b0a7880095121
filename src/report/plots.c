#include "report/plots.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "os/child.h"
#include "os/dying.h"
#include "os/file.h"
#include "os/process.h"
#include "settings/settings.h"

#define MOST_SECONDS 120

/* -m would import from the program's working directory, and -P is new in Python 3.11. */
static const char plotter[] = "import sys;sys.path=[*filter(None,sys.path)];"
                              "from timemory.plotting.__main__ import main;sys.exit(main())";

static const char *own_python;

void tim_plots_use_python(const char *path)
{
    TIM_PUBLISH(own_python, path);
}

/* One that measures nothing, and so never plots either. */
static char **make_environment(struct tim_arena *arena)
{
    char **inherited = environ;
    size_t count = 0, kept = 0;
    while (inherited && inherited[count])
        count++;
    char **variables = tim_arena_allocate(arena, (count + 2) * sizeof *variables);
    if (!variables)
        return NULL;
    variables[kept++] = (char *) "TIMEMORY_ENABLED=off";
    for (size_t i = 0; i < count && inherited[i]; i++)
        if (strncmp(inherited[i], "TIMEMORY_", strlen("TIMEMORY_")) != 0 &&
            strncmp(inherited[i], "LD_PRELOAD=", strlen("LD_PRELOAD=")) != 0)
            variables[kept++] = inherited[i];
    return variables;
}

void tim_plots_draw(const struct tim_written_file *files, struct tim_arena *arena)
{
    size_t count = 0;
    for (const struct tim_written_file *file = files; file; file = file->next)
        count += file->is_flat_json;
    if (!count || !tim_setting_flag(TIM_SETTING_PLOT_OUTPUT) || tim_is_dying())
        return;
    const char *python = TIM_ACQUIRE(own_python);
    if (!python || tim_setting_origin(TIM_SETTING_PYTHON_EXE) != TIM_FROM_DEFAULT)
        python = tim_setting_text(TIM_SETTING_PYTHON_EXE);
    const char *start[] = { python, "-c", plotter, "--output-dir=", "--" };
    char **arguments = tim_arena_allocate(arena, sizeof start + (count + 1) * sizeof *arguments);
    char **environment = make_environment(arena);
    char said[400] = "";
    int result = tim_is_set_id() ? -EPERM : -ENOMEM;
    if (arguments && environment && !tim_is_set_id()) {
        const char **end = mempcpy(arguments, start, sizeof start);
        for (; files; files = files->next)
            if (files->is_flat_json)
                *end++ = files->path;
        result = tim_child_run(arguments, environment, MOST_SECONDS, said, sizeof said);
    }
    if (result != 0)
        tim_warn("no plots from TIMEMORY_PYTHON_EXE '%.300s': %s%s", python,
                 tim_is_set_id()    ? "the program is set-uid"
                 : result == -ETIME ? "it took too long"
                 : result < 0       ? tim_error_text(result)
                 : *said            ? said
                                    : "it failed",
                 strstr(said, "No module") ? "; name a Python that has timemory's package" : "");
}
