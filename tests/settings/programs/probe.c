/* Prints what src/settings makes of the environment, as JSON. Its arguments are the command to
 * pretend to be; with the variable OWN_COMMAND set, it reads its real command line instead. */
#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/json.h"
#include "settings/describe.h"
#include "settings/launch.h"
#include "settings/paths.h"

static struct tim_emitter out;
static bool needs_comma;

static void key(const char *name)
{
    tim_emit_text(&out, needs_comma ? "," : "");
    tim_json_string(&out, name);
    tim_emit_char(&out, ':');
    needs_comma = true;
}

static void text(const char *name, const char *value)
{
    key(name);
    tim_json_string(&out, value);
}

static void number(const char *name, int64_t value)
{
    key(name);
    tim_json_signed(&out, value);
}

static void begin(const char *name)
{
    key(name);
    tim_emit_char(&out, '{');
    needs_comma = false;
}

static void end(void)
{
    tim_emit_char(&out, '}');
    needs_comma = true;
}

static void print_setting(enum tim_setting setting)
{
    const struct tim_setting_info *info = tim_setting_describe(setting);
    key(tim_setting_name(setting));
    if (info->type == TIM_TYPE_FLAG)
        tim_json_bool(&out, tim_setting_flag(setting));
    else if (info->type == TIM_TYPE_INTEGER)
        tim_json_signed(&out, tim_setting_integer(setting));
    else if (info->type == TIM_TYPE_REAL)
        tim_json_real(&out, tim_setting_real(setting));
    else
        tim_json_string(&out, tim_setting_text(setting));
}

static void print_launch(void)
{
    char path[PATH_MAX];
    text("folder", tim_output_folder(path) == -ENAMETOOLONG ? "(too long)" : path);
    text("prefix", tim_output_prefix(path) == -ENAMETOOLONG ? "(too long)" : path);
    text("run", tim_launch_run_id());
    number("shared", tim_launch_run_is_shared());
    number("rank", tim_launch_rank());
    number("size", tim_launch_size());
    number("time", tim_launch_time());
    number("pid", getpid());
}

/* The child asks before its parent does, so it cannot just inherit the answers. */
static void print_forked_launch(void)
{
    begin("child");
    tim_emit_flush(&out);
    pid_t child = fork();
    if (child == 0) {
        print_launch();
        _exit(tim_emit_close(&out) != 0);
    }
    waitpid(child, NULL, 0);
    end();
}

int main(int argc, const char **argv)
{
    if (!setlocale(LC_ALL, getenv("LOCPATH") ? "" : "C"))
        return 1;
    errno = EDOM;
    tim_launch_time();
    tim_settings_read_environment();
    tim_settings_read_environment(); /* as initialization does; no warning may come twice */
    if (getenv("OWN_COMMAND"))
        tim_launch_read_command();
    else
        tim_launch_set_command(argc, argc > 1 ? argv + 1 : NULL); /* one more than there are */

    tim_emit_to_descriptor(&out, STDOUT_FILENO);
    tim_emit_char(&out, '{');
    print_forked_launch();
    print_launch();
    begin("values");
    for (enum tim_setting setting = 0; setting < TIM_SETTING_COUNT; setting++)
        print_setting(setting);
    end();
    begin("variables");
    const char *name;
    const char *value;
    for (size_t cursor = 0; tim_settings_next_variable(&cursor, &name, &value);)
        text(name, value);
    end();
    end();
    return tim_emit_close(&out) != 0 || errno != EDOM;
}
