/* What `timem -e` and `timemory avail -H` need. It is linked into the commands, and uses nothing
 * of libtimemory. One thread. */
#ifndef TIM_COUNTERS_COMMAND_H
#define TIM_COUNTERS_COMMAND_H

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "counters/event_list.h"

struct tim_event_total {
    char name[TIM_EVENT_NAME_SIZE];
    int64_t amount;
    double multiplexed; /* the share of the time for which `amount` is an estimate */
    bool is_time;       /* in nanoseconds */
};

typedef void (*tim_event_complaint)(const char *name, const char *problem);

/* Counts a child, from its next exec on, and all that it starts. The names are perf's or PAPI's. */
void tim_events_open(const char *list, pid_t child, tim_event_complaint complain);
/* Returns how many it has stored. */
size_t tim_events_read(struct tim_event_total totals[TIM_MOST_EVENTS],
                       tim_event_complaint complain);

typedef void (*tim_event_visitor)(void *context, const char *name, const char *component,
                                  const char *summary);

/* Each event that can be counted here by this user. Complains of whole kinds that are missing. */
void tim_events_visit(tim_event_visitor visit, void *context, tim_event_complaint complain);

#endif
