/* When and how timem's command goes through a shell. */
#include "cli/time.h"

#include <string.h>

#include "os/file.h"

#define BLANKS " \t\n"
#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./"
#define QUOTED_QUOTE "'\\''"

enum tim_time_route tim_time_route_of(const struct tim_time_options *options)
{
    const char *name = options->command[0];
    if (options->use_shell)
        return TIM_TIME_SHELL_LINE;
    if (!*name || tim_run_finds(name, (char[PATH_MAX]){ 0 }))
        return TIM_TIME_DIRECT;
    if (!options->command[1] && strpbrk(name, BLANKS "|&;<>()$`"))
        return TIM_TIME_SHELL_LINE;
    /* These will fail, and we can say why better than a shell. */
    bool is_path = name[strcspn(name, "/=")] == '/';
    return is_path || *name == '-' || tim_file_exists(name) ||
                   !tim_run_finds(options->shell, (char[PATH_MAX]){ 0 })
               ? TIM_TIME_DIRECT
               : TIM_TIME_SHELL_NAME;
}

static char *put_quoted(char *out, const char *word)
{
    if (*word && !word[strspn(word, PLAIN)])
        return stpcpy(out, word);
    *out++ = '\'';
    for (; *word; word++)
        out = *word == '\'' ? stpcpy(out, QUOTED_QUOTE) : mempcpy(out, word, 1);
    return stpcpy(out, "'");
}

static char *line_of(char **words, bool quoted, struct tim_arena *arena)
{
    size_t size = 1;
    for (char **word = words; *word; word++)
        size += strlen(*word) * strlen(QUOTED_QUOTE) + sizeof "''";
    char *line = tim_arena_allocate(arena, size);
    char *out = line;
    for (char **word = words; line && *word; word++) {
        out = stpcpy(out, word == words ? "" : " ");
        out = quoted ? put_quoted(out, *word) : stpcpy(out, *word);
    }
    return line;
}

char **tim_time_shell_arguments(const struct tim_time_options *options, enum tim_time_route route,
                                struct tim_arena *arena)
{
    size_t length = strlen(options->shell_flags);
    char *flags = tim_arena_copy(arena, options->shell_flags, length);
    char *line = line_of(options->command, route == TIM_TIME_SHELL_NAME, arena);
    char **arguments = tim_arena_allocate(arena, (length + 4) * sizeof *arguments);
    if (!flags || !line || !arguments)
        return NULL;
    char **next = arguments;
    *next++ = (char *) options->shell;
    for (char *flag; (flag = strsep(&flags, BLANKS));)
        if (*flag)
            *next++ = flag;
    *next++ = "-c";
    *next = line;
    return arguments;
}
