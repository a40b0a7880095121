#include "cli/output.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "cli/options.h"
#include "os/file.h"
#include "profile/profile.h"

#define DEFAULT_WIDTH 100

int tim_output_width(int fd)
{
    struct winsize size;
    if (ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col > 0)
        return size.ws_col;
    const char *columns = getenv("COLUMNS");
    long width = columns ? strtol(columns, NULL, 10) : 0;
    return width > 0 ? (int) TIM_MIN(width, USHRT_MAX) : DEFAULT_WIDTH;
}

bool tim_choose_colour(const char *typed, enum tim_colour_choice *choice)
{
    static const char *const names[] = { "auto", "always", "never" };

    int chosen = tim_choose("choice of colour", typed, names, TIM_COUNT_OF(names));
    *choice = TIM_MAX(chosen, 0);
    return chosen >= 0;
}

bool tim_output_has_colour(const struct tim_output *output, enum tim_colour_choice choice)
{
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    if (choice != TIM_COLOUR_AUTO)
        return choice == TIM_COLOUR_ALWAYS;
    return isatty(output->emitter.fd) && !(refusal && *refusal) &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}

bool tim_output_add_extension(char path[PATH_MAX], const char *extension)
{
    const char *dot = strrchr(path, '.');
    size_t used = strlen(path);
    return (dot && strcmp(dot, extension) == 0) ||
           (size_t) snprintf(path + used, PATH_MAX - used, "%s", extension) < PATH_MAX - used;
}

bool tim_output_can_write(const char *path)
{
    char copy[PATH_MAX];
    const char *existing = memcpy(copy, path, strlen(path) + 1);
    struct stat status;
    int error;
    while ((error = stat(existing, &status) == 0 ? 0 : errno) == ENOENT && existing == copy &&
           strcmp(copy, ".") != 0)
        existing = dirname(copy);
    if (!error && S_ISDIR(status.st_mode) && strcmp(existing, path) == 0)
        error = EISDIR;
    else if (!error && eaccess(existing, W_OK) != 0)
        error = errno;
    if (error)
        tim_inform("cannot write %s: %s", path, tim_error_text(-error));
    return !error;
}

static bool is_profile(const char *path)
{
    struct stat status;
    int64_t started_ns;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           tim_profile_peek_start(path, &started_ns) == 0;
}

static int open_path(struct tim_output *output, const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0 || S_ISREG(status.st_mode))
        return tim_emit_to_file(&output->emitter, path);
    if (tim_path_has_planted_link(path))
        return -TIM_PLANTED_LINK;
    /* Renaming a draft over /dev/null, a pipe or a link would destroy it. */
    output->own_fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    return output->own_fd < 0 ? -errno : tim_emit_to_descriptor(&output->emitter, output->own_fd);
}

static bool finish(struct tim_output *output, int error)
{
    if (output->own_fd >= 0 && close(output->own_fd) != 0 && !error)
        error = -errno;
    if (!error || error == -EPIPE)
        return true;
    if (error != -ECANCELED)
        tim_inform("cannot write %s: %s", output->name, tim_error_text(error));
    return false;
}

bool tim_output_open(struct tim_output *output, const char *path)
{
    bool to_stdout = !path || strcmp(path, "-") == 0;
    *output = (struct tim_output){ .name = to_stdout ? "to stdout" : path, .own_fd = -1 };
    if (!to_stdout && is_profile(path)) {
        tim_inform("cannot write %s: it is a profile, which would be lost", path);
        return false;
    }
    int error = to_stdout ? tim_emit_to_descriptor(&output->emitter, STDOUT_FILENO)
                          : open_path(output, path);
    if (error)
        return finish(output, error);
    output->width = tim_output_width(output->emitter.fd);
    return true;
}

bool tim_output_close(struct tim_output *output, int error)
{
    if (error)
        output->emitter.error = error;
    return finish(output, tim_emit_close(&output->emitter));
}

#define SAFE_IN_A_SHELL "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./,:@%"

void tim_emit_shell_word(struct tim_emitter *out, const char *word, bool for_terminal)
{
    if (!word[strspn(word, SAFE_IN_A_SHELL)]) {
        tim_emit_text(out, word);
        return;
    }
    tim_emit_char(out, '\'');
    for (; *word; word++) {
        char escape[16];
        snprintf(escape, sizeof escape, "'$'\\%03o''", (unsigned char) *word);
        if (for_terminal && ((unsigned char) *word < ' ' || *word == '\x7f'))
            tim_emit_text(out, escape);
        else if (*word == '\'')
            tim_emit_text(out, "'\\''");
        else
            tim_emit_char(out, *word);
    }
    tim_emit_char(out, '\'');
}
