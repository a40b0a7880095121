/* The listings of `timemory-run`. The program is loaded, reports its functions and ends there. */
#include "cli/instrument.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <timemory/unstable.h>
#include <unistd.h>

#include "base/label.h"
#include "base/log.h"
#include "cli/output.h"
#include "cli/run.h"
#include "os/file.h"

enum field {
    IS_TAKEN,
    OVERLAPS,
    SIZE,
    MODULE,
    FUNCTION,
    FIELDS
};

static const struct listing {
    enum tim_instrument_option option;
    const char *name;
    enum field filter; /* FIELDS for all */
} listings[] = {
    { TIM_OPTION_PRINT_AVAILABLE, "available", FIELDS },
    { TIM_OPTION_PRINT_INSTRUMENTED, "instrumented", IS_TAKEN },
    { TIM_OPTION_PRINT_OVERLAPPING, "overlapping", OVERLAPS },
};

/* Without the adapter, the program would run. */
static bool preload(void)
{
    static const char adapter[] = "libtimemory-functions.so";
    char path[PATH_MAX + sizeof adapter];
    if (!tim_run_find_library(path) || !tim_run_preload(path, false) || !tim_run_find_library(path))
        return false;
    memcpy(strrchr(path, '/') + 1, adapter, sizeof adapter);
    if (!tim_file_exists(path))
        tim_inform("cannot list functions: %s is missing", path);
    return tim_file_exists(path);
}

static bool gather(char **command, FILE *lines)
{
    char descriptor[16];
    snprintf(descriptor, sizeof descriptor, "%d", fileno(lines));
    if (tim_run_explain_obstacle(command[0]) || !preload() ||
        !tim_run_set_variable(TIMEMORY_ORDER_LISTING, descriptor) ||
        !tim_run_set_variable("TIMEMORY_ENABLED", "on") ||
        !tim_run_set_variable("TIMEMORY_FILE_OUTPUT", "off"))
        return false;
    int status = 1;
    pid_t child = fork();
    if (child == 0) {
        tim_run_execute(command);
        tim_run_explain_failure(command[0], errno);
        _exit(1);
    }
    if (child < 0)
        tim_run_explain_failure(command[0], errno);
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static void write_line(struct tim_emitter *out, const char *form, char *const fields[FIELDS],
                       struct tim_labels *modules)
{
    if (*form == 'm') {
        if (tim_labels_find(modules, fields[MODULE], strlen(fields[MODULE])))
            return;
        tim_labels_add(modules, fields[MODULE], strlen(fields[MODULE]));
    }
    const char *parts[] = { *form == 'f' ? NULL : fields[MODULE],
                            *form == 'm' ? NULL : fields[FUNCTION],
                            strchr(form, '+') ? fields[SIZE] : NULL };
    const char *separator = "";
    for (size_t i = 0; i < TIM_COUNT_OF(parts); i++) {
        if (parts[i]) {
            tim_emit_text(out, separator);
            tim_emit_text(out, parts[i]);
            separator = "\t";
        }
    }
    tim_emit_char(out, '\n');
}

static bool write_listing(const struct listing *listing, const char *form, const char *folder,
                          FILE *lines)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s-%s.txt", folder ? folder : "", listing->name, form);
    if (folder)
        tim_folder_create(folder);
    struct tim_output output;
    if (!tim_output_open(&output, folder ? path : NULL))
        return false;
    struct tim_labels modules = { 0 };
    char *line = NULL;
    rewind(lines);
    for (size_t size = 0; getline(&line, &size, lines) > 0;) {
        char *fields[FIELDS], *rest = line;
        for (int i = 0; i < FIELDS; i++)
            fields[i] = strsep(&rest, "\t\n");
        if (fields[FUNCTION] && (listing->filter == FIELDS || *fields[listing->filter] == '1'))
            write_line(&output.emitter, form, fields, &modules);
    }
    free(line);
    tim_arena_free(&modules.arena);
    return tim_output_close(&output, 0);
}

bool tim_instrument_list(const struct tim_instrument *request)
{
    FILE *lines = tmpfile();
    if (!lines) {
        tim_inform("cannot make a temporary file: %s", tim_error_text(-errno));
        return false;
    }
    bool is_done = gather(request->command, lines);
    for (size_t i = 0; is_done && i < TIM_COUNT_OF(listings); i++)
        is_done = !request->is_given[listings[i].option] ||
                  write_listing(&listings[i], tim_instrument_last(request, listings[i].option),
                                tim_instrument_last(request, TIM_OPTION_PRINT_DIR), lines);
    fclose(lines);
    return is_done;
}
