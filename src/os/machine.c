#include "os/machine.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "os/compiler.h"
#include "os/file.h"

/* The value of the first line "<key> : <value>" among terminated lines, or NULL. */
static const char *find(const char *lines, const char *end, const char *key)
{
    size_t length = strlen(key);
    for (const char *line = lines; line < end; line += strlen(line) + 1) {
        if (strncmp(line, key, length) != 0)
            continue;
        const char *colon = line + length + strspn(line + length, " \t");
        if (*colon == ':')
            return colon + 1 + strspn(colon + 1, " ");
    }
    return NULL;
}

/* The keys are those of x86 and of Arm or POWER. */
static const char *find_either(const char *lines, const char *end, const char *key,
                               const char *other_key)
{
    const char *value = find(lines, end, key);
    value = value ? value : find(lines, end, other_key);
    return value ? value : "";
}

static int64_t whole_number(const char *text)
{
    return text ? strtol(text, NULL, 10) : 0;
}

static int64_t configured(int name)
{
    long value = sysconf(name);
    return TIM_MAX(value, 0);
}

void tim_machine_describe(struct tim_machine *machine)
{
    int saved_errno = errno;
    /* The kernel writes the entries only as far as they are read. */
    char *text = machine->text;
    tim_file_read_text("/proc/cpuinfo", text, sizeof machine->text);
    char *end = text + strlen(text);
    for (char *at = text; (at = strchr(at, '\n'));)
        *at++ = '\0';
    machine->model = find_either(text, end, "model name", "cpu");
    machine->vendor = find_either(text, end, "vendor_id", "CPU implementer");
    machine->features = find_either(text, end, "flags", "Features");
    machine->megahertz = whole_number(find_either(text, end, "cpu MHz", "clock"));

    machine->processors = configured(_SC_NPROCESSORS_ONLN);
    int64_t package_cores = whole_number(find(text, end, "cpu cores"));
    int64_t package_threads = whole_number(find(text, end, "siblings"));
    machine->cores = package_cores > 0 && package_threads > 0
                         ? machine->processors * package_cores / package_threads
                         : machine->processors;

    /* glibc asked the processor for these when the program was loaded. */
#ifdef _SC_LEVEL1_DCACHE_SIZE
    machine->cache_bytes[0] = configured(_SC_LEVEL1_DCACHE_SIZE);
    machine->cache_bytes[1] = configured(_SC_LEVEL2_CACHE_SIZE);
    machine->cache_bytes[2] = configured(_SC_LEVEL3_CACHE_SIZE);
#else
    memset(machine->cache_bytes, 0, sizeof machine->cache_bytes);
#endif
    errno = saved_errno;
}
