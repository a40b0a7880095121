/* perf's names of events. A function that returns a text gives NULL, or a problem with its remedy.
 */
#ifndef TIM_COUNTERS_PERF_NAMES_H
#define TIM_COUNTERS_PERF_NAMES_H

#include <linux/perf_event.h>

#include "counters/event_list.h"

struct tim_perf_event {
    char name[TIM_EVENT_NAME_SIZE]; /* in reports */
    struct perf_event_attr attr;
    double scale;   /* what one count stands for */
    bool has_modes; /* the user has chosen between user and kernel mode */
};

typedef void (*tim_perf_visitor)(void *context, const char *name, const char *summary);

extern const char tim_perf_unknown[];

const char *tim_perf_parse(const char *name, struct tim_perf_event *event);
/* Every name, without synonyms, whether or not it can be counted. */
void tim_perf_visit_names(tim_perf_visitor visit, void *context);

static inline bool tim_perf_is_software(const struct tim_perf_event *event, unsigned config)
{
    return event->attr.type == PERF_TYPE_SOFTWARE && event->attr.config == config;
}

static inline bool tim_perf_is_time(const struct tim_perf_event *event)
{
    return tim_perf_is_software(event, PERF_COUNT_SW_TASK_CLOCK) ||
           tim_perf_is_software(event, PERF_COUNT_SW_CPU_CLOCK);
}

#endif
