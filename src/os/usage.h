#ifndef TIM_OS_USAGE_H
#define TIM_OS_USAGE_H

#include <sys/resource.h>

/* getrusage for the calling thread. Returns 0 or a negative errno value, and keeps errno. */
int tim_thread_usage(struct rusage *usage);

#endif
