/* The functions for text in libc.h. */
#include "os/system.h"

void *memmem(const void *bytes, size_t size, const void *wanted, size_t wanted_size)
{
    for (const char *at = bytes; size >= wanted_size && size > 0; at++, size--)
        if (memcmp(at, wanted, wanted_size) == 0)
            return (void *) at;
    return NULL;
}

void *memrchr(const void *bytes, int wanted, size_t size)
{
    while (size-- > 0)
        if (((const char *) bytes)[size] == (char) wanted)
            return (char *) bytes + size;
    return NULL;
}

char *stpcpy(char *to, const char *from)
{
    size_t length = strlen(from);
    return (char *) memcpy(to, from, length + 1) + length;
}

char *strchrnul(const char *text, int wanted)
{
    const char *found = strchr(text, wanted);
    return (char *) (found ? found : text + strlen(text));
}

/* msvcrt knows only the conversions of C89, and may end the process at another. */
static size_t convert(char *text, size_t size, char letter, const struct tm *time)
{
    switch (letter) {
    case 'F':
        return strftime(text, size, "%Y-%m-%d", time);
    case 'R':
        return strftime(text, size, "%H:%M", time);
    case 'T':
        return strftime(text, size, "%H:%M:%S", time);
    case 'p': /* empty in many locales */
        return (size_t) snprintf(text, size, time->tm_hour < 12 ? "AM" : "PM");
    default:
        if (!strchr("aAbBdHIjmMSUwWyY%", letter))
            return (size_t) snprintf(text, size, "%%%c", letter);
        return strftime(text, size, (char[]){ '%', letter, '\0' }, time);
    }
}

/* The result names a folder, so a colon becomes a dot. */
size_t tim_windows_strftime(char *text, size_t size, const char *format, const struct tm *time)
{
    size_t length = 0;
    for (; *format && length < size; format++) {
        if (*format == '%' && format[1])
            length += convert(text + length, size - length, *++format, time);
        else
            text[length++] = *format;
    }
    if (length >= size)
        return 0;
    text[length] = '\0';
    for (char *colon = text; (colon = strchr(colon, ':'));)
        *colon = '.';
    return length;
}
