/* What a region costs with counters, beside PAPI's own regions and the system call beneath all.
 * Each contender has its own process, since PAPI counts one set of events in a thread. */
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <timemory/component.h>
#include <timemory/library.h>

#include "measure.h"

#define REGIONS 2000
#define ROUNDS 40
#define TURNS 5

static int leader = -1;

static void open_bare(void)
{
    static const unsigned events[] = { PERF_COUNT_SW_PAGE_FAULTS, PERF_COUNT_SW_TASK_CLOCK };
    for (int i = 0; i < 2; i++) {
        struct perf_event_attr attr = { .size = sizeof attr,
                                        .type = PERF_TYPE_SOFTWARE,
                                        .config = events[i],
                                        .read_format = PERF_FORMAT_GROUP,
                                        .exclude_kernel = 1 };
        int fd = (int) syscall(SYS_perf_event_open, &attr, 0, -1, leader, 0);
        if (fd < 0)
            _exit(1);
        leader = i == 0 ? fd : leader;
    }
}

static void bare_region(void)
{
    uint64_t counts[3];
    for (int i = 0; i < 2; i++)
        if (read(leader, counts, sizeof counts) < 0)
            _exit(1);
}

static void use(const char *component)
{
    if (timemory_component_unavailable(timemory_component_find(component)))
        _exit(1);
    timemory_push_components(component);
}

static void use_perf_event(void)
{
    use("perf_event");
}

static void use_papi_vector(void)
{
    use("papi_vector");
}

static void our_region(void)
{
    timemory_push_region("region");
    timemory_pop_region("region");
}

static int (*papi_begin)(const char *), (*papi_end)(const char *);

static void load_papi(void)
{
    void *library = dlopen("libpapi.so", RTLD_NOW);
    if (!library)
        _exit(1);
    papi_begin = (int (*)(const char *)) dlsym(library, "PAPI_hl_region_begin");
    papi_end = (int (*)(const char *)) dlsym(library, "PAPI_hl_region_end");
}

static void papi_region(void)
{
    if (papi_begin("region") != 0 || papi_end("region") != 0)
        _exit(1);
}

static const struct contender {
    const char *title;
    void (*prepare)(void);
    void (*region)(void);
    int rounds;
} contenders[] = {
    { "Two bare read() calls", open_bare, bare_region, ROUNDS },
    { "perf_event", use_perf_event, our_region, ROUNDS },
    { "papi_vector", use_papi_vector, our_region, ROUNDS },
    /* It keeps every lap in a list, and slows down as that grows. */
    { "PAPI_hl_region_begin and _end", load_papi, papi_region, 2 },
};

#define CONTENDERS (sizeof contenders / sizeof *contenders)

static void time_in_child(const struct contender *contender, double *best)
{
    if (fork() != 0) {
        wait(NULL);
        return;
    }
    contender->prepare();
    contender->region();
    for (int round = 0; round < contender->rounds; round++) {
        double start = seconds_now();
        for (int i = 0; i < REGIONS; i++)
            contender->region();
        keep_best(best, (seconds_now() - start) / REGIONS);
    }
    _exit(0);
}

int main(void)
{
    setenv("TIMEMORY_PERF_EVENTS", "page-faults:u,task-clock:u", 1);
    setenv("TIMEMORY_PAPI_EVENTS", "perf::PAGE-FAULTS,perf::TASK-CLOCK", 1);
    setenv("PAPI_EVENTS", "perf::PAGE-FAULTS,perf::TASK-CLOCK", 1);
    double *best = mmap(NULL, CONTENDERS * sizeof *best, PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (best == MAP_FAILED)
        return 1;
    for (int turn = 0; turn < TURNS; turn++)
        for (size_t i = 0; i < CONTENDERS; i++)
            time_in_child(&contenders[i], &best[i]);
    printf("\nA region with two software events\n");
    for (size_t i = 0; i < CONTENDERS; i++) {
        if (best[i] > 0)
            printf("  %-32s%8.0f ns\n", contenders[i].title, best[i] * 1e9);
        else
            printf("  %-32s%11s\n", contenders[i].title, "unavailable");
    }
    return 0;
}
