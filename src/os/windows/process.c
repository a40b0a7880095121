#include "os/process.h"

#include "os/file.h"
#include "os/lock.h"
#include "os/pages.h"
#include "os/system.h"
#include "os/windows/win32.h"

void tim_host_name(char name[TIM_HOST_NAME_SIZE])
{
    /* GetComputerName may load a library, and our callers hold tim_lock. */
    const char *known = getenv("COMPUTERNAME");
    snprintf(name, TIM_HOST_NAME_SIZE, "%s", known && *known ? known : "host");
    for (char *at = name; *at; at++)
        if (!TIM_SUITS_FILE_NAME(*at) || *at <= ' ' || (*at == '.' && at == name))
            *at = '_';
}

/* Tells a reader on Linux that the pid is none of its own. */
void tim_boot_id(char id[TIM_BOOT_ID_SIZE])
{
    snprintf(id, TIM_BOOT_ID_SIZE, "windows");
}

/* Splits in place, by the rules of the C runtime, and returns the new size. The program's name has
 * no escapes, and gets the slashes that readers look for. */
static size_t split(char *line)
{
    char *to = line;
    bool is_quoted = false;
    bool is_program = true;
    for (const char *at = line; *at;) {
        size_t backslashes = is_program ? 0 : strspn(at, "\\");
        if (at[backslashes] == '"') {
            to = (char *) memset(to, '\\', backslashes / 2) + backslashes / 2;
            at += backslashes + 1;
            if (backslashes % 2 || (is_quoted && *at == '"' && at++))
                *to++ = '"';
            else
                is_quoted = !is_quoted;
        } else if (!is_quoted && strspn(at, " \t")) {
            at += strspn(at, " \t");
            is_program = false;
            if (*at)
                *to++ = '\0';
        } else {
            *to++ = (char) (is_program && *at == '\\' ? '/' : *at);
            at++;
        }
    }
    *to++ = '\0';
    return (size_t) (to - line);
}

static const char *arguments(size_t *size)
{
    static char *text;
    static size_t text_size;

    TIM_KEEP_LAST_ERROR;
    tim_lock();
    if (!text) {
        const wchar_t *line = GetCommandLineW();
        int room = WideCharToMultiByte(CP_UTF8, 0, line, -1, NULL, 0, NULL, NULL);
        char *copy = tim_pages_allocate((size_t) room);
        if (copy && WideCharToMultiByte(CP_UTF8, 0, line, -1, copy, room, NULL, NULL))
            text_size = split(copy);
        text = copy;
    }
    *size = text_size;
    const char *result = text ? text : "";
    tim_unlock();
    return result;
}

const char *tim_windows_program(void)
{
    return arguments(&(size_t){ 0 });
}

ssize_t tim_arguments_read_at(char *bytes, size_t size, size_t offset)
{
    size_t total;
    const char *text = arguments(&total);
    offset = TIM_MIN(offset, total);
    size = TIM_MIN(size, total - offset);
    memcpy(bytes, text + offset, size);
    return (ssize_t) size;
}

uint64_t tim_address_space_limit(void)
{
    return UINT64_MAX;
}

bool tim_is_set_id(void)
{
    return false;
}

int tim_flushed_stdout(bool exiting)
{
    (void) exiting;
    /* A thread that was ended may hold the stream, and waiting for it ends the process at once. */
    int fd = fileno(stdout);
    if (fd >= 0 && !tim_windows_is_exiting())
        fflush(stdout);
    return TIM_MAX(fd, -1);
}
