#include "ert/system_file.h"

#include <stdarg.h>
#include <stdio.h>

#include "os/file.h"

char *tim_read_system_file(struct tim_system_file *file, const char *format, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    if (length >= PATH_MAX || tim_file_read_text(path, file->text, sizeof file->text) < 0)
        file->text[0] = '\0';
    return file->text;
}
