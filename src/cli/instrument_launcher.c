/* `timemory-run -o`: a shell script in place of 3.3's rewritten binary. */
#include "cli/instrument.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/emit.h"
#include "base/log.h"
#include "cli/output.h"
#include "cli/run.h"
#include "os/file.h"

static void write_option(struct tim_emitter *out, const char *name, const char *value)
{
    tim_emit_text(out, " \\\n    ");
    tim_emit_text(out, name);
    if (value) {
        tim_emit_char(out, '=');
        tim_emit_shell_word(out, value, false);
    }
}

static void write_script(struct tim_emitter *out, const struct tim_instrument *request,
                         const char *command, const char *program)
{
    tim_emit_text(out, "#!/bin/sh\n# Written by timemory-run.\nexec ");
    tim_emit_shell_word(out, command, false);
    tim_emit_text(out, " instrument");
    for (int option = 0; option < TIM_OPTION_COUNT; option++) {
        const tim_words *values = &request->values[option];
        if (!request->is_given[option] || option == TIM_OPTION_OUTPUT ||
            option == TIM_OPTION_COMMAND)
            continue;
        for (size_t i = 0; i < TIM_MAX(values->count, 1); i++)
            write_option(out, tim_instrument_option_name(option),
                         values->count ? values->items[i] : NULL);
    }
    if (getenv("TIMEMORY_REGEX_INCLUDE") && *getenv("TIMEMORY_REGEX_INCLUDE"))
        write_option(out, "--function-include", getenv("TIMEMORY_REGEX_INCLUDE"));
    if (getenv("TIMEMORY_REGEX_EXCLUDE") && *getenv("TIMEMORY_REGEX_EXCLUDE"))
        write_option(out, "--function-exclude", getenv("TIMEMORY_REGEX_EXCLUDE"));
    write_option(out, "-- ", NULL);
    tim_emit_shell_word(out, program, false);
    tim_emit_text(out, " \"$@\"\n");
}

static const char *objection(const char *path, const char *program)
{
    struct stat status;
    if (path[strlen(path) - 1] == '/' || (stat(path, &status) == 0 && S_ISDIR(status.st_mode)))
        return "-o names a launcher to write here; it is 'timemory run -o' that takes an output "
               "folder";
    if (tim_paths_meet(path, program))
        return "the launcher would replace the program that it is to run";
    const char *suffix = strstr(strrchr(program, '/'), ".so");
    if (suffix && (!suffix[3] || suffix[3] == '.'))
        return "a library cannot be rewritten; name its program, and the library with -MI";
    return NULL;
}

bool tim_instrument_write_launcher(const struct tim_instrument *request)
{
    const char *path = tim_instrument_last(request, TIM_OPTION_OUTPUT);
    char found[PATH_MAX], program[PATH_MAX], command[PATH_MAX];
    if (!tim_run_finds(request->command[0], found) || tim_path_absolute(program, found) < 0) {
        tim_run_explain_failure(request->command[0], ENOENT);
        return false;
    }
    const char *reason = realpath("/proc/self/exe", command) ? objection(path, program)
                                                             : "this command cannot find itself";
    mode_t mask = umask(0);
    umask(mask);
    struct tim_emitter out;
    int result = reason ? 0 : tim_emit_to_file(&out, path);
    if (!reason && result == 0) {
        write_script(&out, request, command, program);
        fchmod(out.fd, 0777 & ~mask);
        result = tim_emit_close(&out);
    }
    if (reason || result < 0)
        tim_inform("cannot write '%s': %s", path, reason ? reason : tim_error_text(result));
    else if (request->command[1])
        tim_inform("the launcher does not keep the program's arguments; give them to '%s'", path);
    return !reason && result == 0;
}
