/* Opening events, and finding out why one does not open. */
#ifndef TIM_COUNTERS_PERF_OPEN_H
#define TIM_COUNTERS_PERF_OPEN_H

#include <sys/types.h>

#include "counters/perf_names.h"

#define TIM_KERNEL_EVENT_FORBIDDEN                                                            \
    "counting in the kernel is forbidden; it needs 'sysctl kernel.perf_event_paranoid=1' or " \
    "CAP_PERFMON"
#define TIM_NO_HARDWARE_COUNTERS                                                               \
    "this machine shows no hardware counters, as is usual for a virtual one; 'timemory avail " \
    "-H' lists what it can count"

/* A close-on-exec descriptor, or a negative errno value. `pid` is 0 for the calling thread, and
 * `leader` -1 for none. */
int tim_perf_open(const struct perf_event_attr *attr, pid_t pid, int leader);
/* An event that counts nothing, and that whoever may count at all may open. */
int tim_perf_open_dummy(void);
/* Unlike close, no cancellation point. */
void tim_perf_close(int fd);

/* Each returns NULL, or a problem with its remedy. */

/* Whether the system call kills the process. */
const char *tim_perf_check_filter(void);
const char *tim_perf_unavailable(void);
const char *tim_perf_check_hardware(void);
/* Opens it once. Where only user mode may be counted, it settles for that and adds ":u" to the
 * name, unless that would make it read 0. */
const char *tim_perf_probe(struct tim_perf_event *event);
const char *tim_perf_explain(int error);

#endif
