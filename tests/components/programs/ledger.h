/* The program's own readings around a region. A counter's change within the region, however loaded
 * the machine, lies between its change just inside the markers and its change just outside. */
#ifndef TESTS_COMPONENTS_LEDGER_H
#define TESTS_COMPONENTS_LEDGER_H

#include <sys/resource.h>
#include <sys/times.h>

#include "scenario.h"

/* Named after components and in their units. */
struct page {
    int count;
    struct {
        const char *name;
        double value;
    } lines[40];
};

static inline void note(struct page *page, const char *name, double value)
{
    page->lines[page->count].name = name;
    page->lines[page->count++].value = value;
}

static inline double seconds(clockid_t clock)
{
    struct timespec now;
    CHECK(clock_gettime(clock, &now) == 0);
    return now.tv_sec + now.tv_nsec / 1e9;
}

static inline void note_times(struct page *page)
{
    note(page, "wall_clock", seconds(CLOCK_MONOTONIC));
    note(page, "monotonic_clock", seconds(CLOCK_MONOTONIC));
    note(page, "monotonic_raw_clock", seconds(CLOCK_MONOTONIC_RAW));
    note(page, "process_cpu_clock", seconds(CLOCK_PROCESS_CPUTIME_ID));
    note(page, "thread_cpu_clock", seconds(CLOCK_THREAD_CPUTIME_ID));
    struct tms ticks;
    times(&ticks);
    double user = (double) (ticks.tms_utime + ticks.tms_cutime) / sysconf(_SC_CLK_TCK);
    double system = (double) (ticks.tms_stime + ticks.tms_cstime) / sysconf(_SC_CLK_TCK);
    note(page, "user_clock", user);
    note(page, "system_clock", system);
    note(page, "cpu_clock", user + system);
}

static inline void note_usage(struct page *page)
{
    struct rusage usage;
    CHECK(getrusage(RUSAGE_THREAD, &usage) == 0);
    note(page, "user_mode_time", usage.ru_utime.tv_sec + usage.ru_utime.tv_usec / 1e6);
    note(page, "kernel_mode_time", usage.ru_stime.tv_sec + usage.ru_stime.tv_usec / 1e6);
    note(page, "peak_rss", usage.ru_maxrss * 1024 / 1e6);
    note(page, "num_minor_page_faults", usage.ru_minflt);
    note(page, "num_major_page_faults", usage.ru_majflt);
    note(page, "num_io_in", usage.ru_inblock);
    note(page, "num_io_out", usage.ru_oublock);
    note(page, "voluntary_context_switch", usage.ru_nvcsw);
    note(page, "priority_context_switch", usage.ru_nivcsw);
}

static inline void note_io(struct page *page)
{
    double bytes[4];
    FILE *file = fopen("/proc/self/io", "r");
    if (!file) /* a kernel without I/O accounting */
        return;
    CHECK(fscanf(file,
                 "rchar: %lf wchar: %lf syscr: %*d syscw: %*d read_bytes: %lf write_bytes: %lf",
                 &bytes[0], &bytes[1], &bytes[2], &bytes[3]) == 4);
    fclose(file);
    note(page, "read_char", bytes[0] / 1e6);
    note(page, "written_char", bytes[1] / 1e6);
    note(page, "read_bytes", bytes[2] / 1e6);
    note(page, "written_bytes", bytes[3] / 1e6);
}

static inline void fill(struct page *page)
{
    page->count = 0;
    note_times(page);
    note_usage(page);
    note_io(page);
}

/* Runs one lap, and prints for each counter: the region, the counter, and its four readings. */
static inline void lap(const char *region, void (*work)(void))
{
    static struct page pages[4];
    fill(&pages[0]);
    timemory_push_region(region);
    fill(&pages[1]);
    work();
    fill(&pages[2]);
    timemory_pop_region(region);
    fill(&pages[3]);
    for (int i = 0; i < pages[0].count; i++)
        printf("%s %s %.9f %.9f %.9f %.9f\n", region, pages[0].lines[i].name,
               pages[0].lines[i].value, pages[1].lines[i].value, pages[2].lines[i].value,
               pages[3].lines[i].value);
    fflush(stdout); /* or a forked child may print it again */
}

#endif
