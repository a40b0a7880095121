/* Stands in for a processor's counters by replacing syscall(). A hardware event counts page faults,
 * times a factor. There are three counters, of which a watchdog holds one: a group of four is
 * refused, and one of three never runs. Only one thread may use it. */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#define COUNTERS 3
#define NS_PER_FAULT 1000000000

/* The part of the time that the events are on, since the last reading. */
double pretended_share = 1;

static struct group {
    uint64_t id;
    size_t size;
    uint64_t factors[COUNTERS];
    uint64_t faults;
    double faults_seen;
} groups[64];
static size_t group_count;

static long (*real)(long, ...);

long syscall(long number, ...);

__attribute__((constructor)) static void read_share(void)
{
    const char *share = getenv("PRETENDED_SHARE");
    pretended_share = share ? strtod(share, NULL) : 1;
}

static uint64_t id_of(long fd)
{
    uint64_t id = 0;
    real(SYS_ioctl, fd, PERF_EVENT_IOC_ID, &id);
    return id;
}

static struct group *group_of(long fd)
{
    uint64_t id = group_count ? id_of(fd) : 0;
    for (size_t i = 0; id && i < group_count; i++)
        if (groups[i].id == id)
            return &groups[i];
    return NULL;
}

static uint64_t factor_of(const struct perf_event_attr *attr)
{
    if (attr->type == PERF_TYPE_HW_CACHE)
        return attr->config >> 16 ? 2 : 20;
    return attr->config == PERF_COUNT_HW_INSTRUCTIONS    ? 300
           : attr->config == PERF_COUNT_HW_CPU_CYCLES    ? 200
           : attr->config == PERF_COUNT_HW_BRANCH_MISSES ? 10
                                                         : 40;
}

static long open_event(const struct perf_event_attr *asked, const long *rest)
{
    if (asked->type != PERF_TYPE_HARDWARE && asked->type != PERF_TYPE_HW_CACHE)
        return real(SYS_perf_event_open, asked, rest[0], rest[1], rest[2], rest[3]);
    struct group *group = group_of((int) rest[2]);
    if (group && group->size == COUNTERS) {
        errno = EINVAL;
        return -1;
    }
    struct perf_event_attr attr = *asked;
    attr.type = PERF_TYPE_SOFTWARE;
    attr.config = PERF_COUNT_SW_PAGE_FAULTS;
    long fd = real(SYS_perf_event_open, &attr, rest[0], rest[1], rest[2], rest[3]);
    if (fd >= 0 && !group && group_count < sizeof groups / sizeof *groups)
        (group = &groups[group_count++])->id = id_of(fd);
    if (fd >= 0 && group)
        group->factors[group->size++] = factor_of(asked);
    return fd;
}

/* Time passes with the faults, so that estimates can be exact. */
static void rewrite(struct group *group, uint64_t *words, size_t count)
{
    uint64_t *counts = count == 3 ? words : words + 3;
    group->faults_seen += pretended_share * (double) (*counts - group->faults);
    group->faults = *counts;
    words[1] = 1 + group->faults * NS_PER_FAULT;
    words[2] = group->size == COUNTERS ? 0 : 1 + (uint64_t) (group->faults_seen * NS_PER_FAULT);
    for (size_t i = 0; i < group->size; i++)
        counts[i] = (uint64_t) (group->faults_seen * (double) group->factors[i]);
}

/* NOLINTBEGIN(performance-no-int-to-ptr) */
long syscall(long number, ...)
{
    long arguments[6];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < 6; i++)
        arguments[i] = va_arg(list, long);
    va_end(list);
    if (!real)
        real = (long (*)(long, ...)) dlsym(RTLD_NEXT, "syscall");
    if (number == SYS_perf_event_open)
        return open_event((const struct perf_event_attr *) arguments[0], arguments + 1);
    long result = real(number, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4],
                       arguments[5]);
    struct group *group = number == SYS_read && result > 0 ? group_of(arguments[0]) : NULL;
    if (group)
        rewrite(group, (uint64_t *) arguments[1], (size_t) result / sizeof(uint64_t));
    return result;
}
/* NOLINTEND(performance-no-int-to-ptr) */
