/* Which events every thread opens, in which groups, and the ratios that follow from them. */
#ifndef TIM_COUNTERS_PERF_PLAN_H
#define TIM_COUNTERS_PERF_PLAN_H

#include <stddef.h>

#include "counters/perf_names.h"

#define TIM_MOST_RATIOS 15

/* Events that the kernel switches on and off together, and that one call reads. */
struct tim_perf_group {
    size_t size;
    unsigned char members[TIM_MOST_EVENTS];
};

/* Of two events in one group, so it is exact for the time that they were on. */
struct tim_perf_ratio {
    char name[TIM_EVENT_NAME_SIZE];
    unsigned event;
    unsigned per_event;
    bool is_fraction;
};

struct tim_perf_plan {
    size_t event_count;
    struct tim_perf_event events[TIM_MOST_EVENTS];
    /* Where the kernel may not be counted, getrusage has them. That event is in no group. */
    bool takes_switches_from_rusage;
    unsigned switches;
    /* A thread may move to a core that lacks the counter just before rdpmc, which then faults. */
    bool avoids_rdpmc;
    size_t group_count;
    struct tim_perf_group groups[TIM_MOST_EVENTS];
    size_t ratio_count;
    struct tim_perf_ratio ratios[TIM_MOST_RATIOS];
};

/* `plan` is all zero. Warns of each event that it leaves out, unless the list is empty: that stands
 * for the usual events, as far as they can be had. */
void tim_perf_plan(struct tim_perf_plan *plan, const char *list);

/* Opens a member for the calling thread. The first is off until it is enabled. */
int tim_perf_open_member(const struct tim_perf_event *event, int leader);

/* What reading its leader gives. */
struct tim_perf_group_reading {
    __u64 size;
    __u64 enabled;
    __u64 running;
    __u64 counts[TIM_MOST_EVENTS];
};

#endif
