/* The events that the kernel describes in sysfs, for each of its monitoring units. */
#ifndef TIM_COUNTERS_PERF_SYSFS_H
#define TIM_COUNTERS_PERF_SYSFS_H

#include "counters/perf_names.h"

/* The folder of the units. Only tests change it. */
extern const char *tim_perf_units;

/* Of unit/terms/. `terms` is overwritten. */
const char *tim_perf_sysfs_parse(const char *unit, char *terms, struct tim_perf_event *event);
/* In the first unit that has an event of this name. */
const char *tim_perf_sysfs_find(const char *name, struct tim_perf_event *event);
void tim_perf_sysfs_visit(tim_perf_visitor visit, void *context);
/* Whether it is an x86 processor with two kinds of core. */
bool tim_perf_sysfs_is_hybrid(void);

#endif
