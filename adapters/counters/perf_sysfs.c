#include "counters/perf_sysfs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <locale.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TEXT_SIZE 256

const char *tim_perf_units = "/sys/bus/event_source/devices";

/* The first line of <unit>/<folder><name><ending>. */
static bool read_line(const char *unit, const char *folder, const char *name, const char *ending,
                      char text[TEXT_SIZE])
{
    char path[1024];
    int length =
        snprintf(path, sizeof path, "%s/%s/%s%s%s", tim_perf_units, unit, folder, name, ending);
    int fd = length < (int) sizeof path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return false;
    ssize_t size = read(fd, text, TEXT_SIZE - 1);
    close(fd);
    text[size > 0 ? size : 0] = '\0';
    text[strcspn(text, "\n")] = '\0';
    return size > 0;
}

static __u64 *field_named(const char *name, struct perf_event_attr *attr)
{
    return strcmp(name, "config") == 0    ? &attr->config
           : strcmp(name, "config1") == 0 ? &attr->config1
           : strcmp(name, "config2") == 0 ? &attr->config2
                                          : NULL;
}

/* A format is a field and its bits, lowest first, as in "config:0-7,32-35". */
static const char *deposit(char *format, uint64_t value, struct perf_event_attr *attr)
{
    __u64 *field = field_named(strsep(&format, ":"), attr);
    if (!field || !format)
        return "one of its terms is for a field that timemory does not know; leave that out";
    for (char *range; (range = strsep(&format, ","));) {
        unsigned long bit = strtoul(range, &range, 10);
        unsigned long last = *range == '-' ? strtoul(range + 1, NULL, 10) : bit;
        for (; bit <= last && bit < 64; bit++, value >>= 1)
            *field = (*field & ~(UINT64_C(1) << bit)) | (value & 1) << bit;
    }
    return value ? "a value is too large for its term; the unit's format folder has the widths"
                 : NULL;
}

static const char *apply_term(const char *unit, char *term, struct tim_perf_event *event)
{
    const char *key = strsep(&term, "=");
    if (term && *term && strcmp(key, "name") == 0) {
        snprintf(event->name, sizeof event->name, "%s", term);
        return NULL;
    }
    /* A value that the user has to supply, in a later term; and one that is only for sampling. */
    if (term && (strcmp(term, "?") == 0 || strcmp(key, "period") == 0))
        return NULL;
    char *end = NULL, format[TEXT_SIZE];
    errno = 0;
    uint64_t value = term ? strtoull(term, &end, strncmp(term, "0x", 2) == 0 ? 16 : 10) : 1;
    if (term && (end == term || *end || errno || *term == '-'))
        return "the value of a term must be a number, as in event=0x3c";
    if (field_named(key, &event->attr))
        snprintf(format, sizeof format, "%s:0-63", key);
    else if (!read_line(unit, "format/", key, "", format))
        return "its unit has no such term or event; see /sys/bus/event_source/devices";
    return deposit(format, value, &event->attr);
}

static const char *apply_alias(const char *unit, const char *name, char *terms,
                               struct tim_perf_event *event)
{
    char scale[TEXT_SIZE];
    locale_t plain;
    if (read_line(unit, "events/", name, ".scale", scale) &&
        (plain = newlocale(LC_ALL_MASK, "C", (locale_t) 0))) {
        double number = strtod_l(scale, NULL, plain);
        event->scale = number > 0 ? number : 1;
        freelocale(plain);
    }
    const char *problem = NULL;
    while (!problem && terms)
        problem = apply_term(unit, strsep(&terms, ","), event);
    return problem;
}

const char *tim_perf_sysfs_parse(const char *unit, char *terms, struct tim_perf_event *event)
{
    char text[TEXT_SIZE];
    if (!read_line(unit, "", "type", "", text))
        return "this machine has no such unit; /sys/bus/event_source/devices lists them";
    event->attr.type = (uint32_t) strtoul(text, NULL, 10);
    if (read_line(unit, "", "cpumask", "", text))
        return "its unit counts for a whole processor, not for a thread; use 'perf stat -a'";
    const char *problem = NULL;
    while (!problem && terms) {
        char *term = strsep(&terms, ",");
        problem = !strchr(term, '.') && read_line(unit, "events/", term, "", text)
                      ? apply_alias(unit, term, text, event)
                      : apply_term(unit, term, event);
    }
    return problem;
}

/* Leaves out hidden files, and those such as <event>.scale. */
static int is_plain(const struct dirent *entry)
{
    return !strchr(entry->d_name, '.');
}

static void free_entries(struct dirent **entries, int count)
{
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free((void *) entries);
}

const char *tim_perf_sysfs_find(const char *name, struct tim_perf_event *event)
{
    struct dirent **units = NULL;
    int count = scandir(tim_perf_units, &units, is_plain, versionsort);
    const char *problem = tim_perf_unknown;
    for (int i = 0; i < count && problem == tim_perf_unknown && !strchr(name, '.'); i++) {
        char text[TEXT_SIZE];
        if (read_line(units[i]->d_name, "events/", name, "", text)) {
            snprintf(text, sizeof text, "%s", name);
            problem = tim_perf_sysfs_parse(units[i]->d_name, text, event);
        }
    }
    free_entries(units, count);
    return problem;
}

static void visit_unit(const char *unit, tim_perf_visitor visit, void *context)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s/events", tim_perf_units, unit);
    struct dirent **events = NULL;
    int count = scandir(path, &events, is_plain, versionsort);
    for (int i = 0; i < count; i++) {
        char terms[TEXT_SIZE];
        snprintf(path, sizeof path, "%s/%s/", unit, events[i]->d_name);
        if (read_line(unit, "events/", events[i]->d_name, "", terms))
            visit(context, path, terms);
    }
    free_entries(events, count);
}

void tim_perf_sysfs_visit(tim_perf_visitor visit, void *context)
{
    struct dirent **units = NULL;
    int count = scandir(tim_perf_units, &units, is_plain, versionsort);
    for (int i = 0; i < count; i++)
        visit_unit(units[i]->d_name, visit, context);
    free_entries(units, count);
}

bool tim_perf_sysfs_is_hybrid(void)
{
    return read_line("cpu_atom", "", "type", "", (char[TEXT_SIZE]){ 0 });
}
