#include "base/log.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/runner.h"
#include "os/file.h"
#include "os/lock.h"

#define PREFIX "timemory: "
#define LINE_SIZE 1024
#define MOST_WARNINGS 64

static size_t format_line(char line[LINE_SIZE], const char *format, va_list arguments)
{
    int saved_errno = errno;
    strcpy(line, PREFIX); /* NOLINT(clang-analyzer-security.insecureAPI.strcpy): a literal */
    size_t length = strlen(line);
    vsnprintf(line + length, LINE_SIZE - length, format, arguments);
    for (; line[length]; length++)
        if ((unsigned char) line[length] < ' ' || line[length] == '\x7f')
            line[length] = '?';
    line[length++] = '\n';
    errno = saved_errno;
    return length;
}

static void write_line(const char *line, size_t length)
{
    /* After fclose(stderr), descriptor 2 may be one of the host's data files. */
    int saved_errno = errno;
    int fd = fileno(stderr);
    errno = saved_errno;
    if (fd >= 0)
        tim_file_write(fd, line, length);
}

void tim_inform(const char *format, ...)
{
    char line[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    size_t length = format_line(line, format, arguments);
    va_end(arguments);
    write_line(line, length);
}

void tim_print_line(const char *format, ...)
{
    char line[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    size_t length = format_line(line, format, arguments);
    va_end(arguments);
    write_line(line + strlen(PREFIX), length - strlen(PREFIX));
}

void tim_warn(const char *format, ...)
{
    static uint64_t printed[MOST_WARNINGS];

    if (tim_must_not_wait || TIM_LOAD(printed[MOST_WARNINGS - 1]))
        return;
    char line[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    size_t length = format_line(line, format, arguments);
    va_end(arguments);

    uint64_t hash = tim_hash_text(line, length) | 1;
    for (size_t i = 0; i < MOST_WARNINGS; i++) {
        uint64_t seen = 0;
        if (TIM_REPLACE(printed[i], &seen, hash)) {
            line[length - 1] = '\0';
            bool is_noted = tim_runner_note(TIM_NOTE_WARNING, line + strlen(PREFIX));
            line[length - 1] = '\n';
            if (is_noted)
                return;
            write_line(line, length);
            if (i == MOST_WARNINGS - 1)
                tim_inform("further warnings are not shown");
            return;
        }
        if (seen == hash)
            return;
    }
}
