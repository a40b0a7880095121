/* Reading and clearing this process's results while it runs. Not for signal handlers. */
#ifndef TIMEMORY_RESULTS_H
#define TIMEMORY_RESULTS_H

#include <stddef.h>
#include <stdint.h>

#include "timemory/linkage.h"

/* One value of a row, in the unit of the reports. Later releases may add fields at the end. */
struct timemory_figures {
    const char *name;
    const char *unit;
    double total;
    double self;
    double mean;
    double min;
    double max;
    double stddev;
};

/* Later releases may add fields at the end. */
struct timemory_row {
    const char *label;
    uint32_t depth;  /* from 0; with the order of the rows, this gives the tree */
    uint32_t thread; /* the first that contributed; 0 is the main thread */
    uint64_t count;  /* finished laps */
    uint64_t open;
    uint32_t value_count;
    const struct timemory_figures *const *values;
};

enum timemory_results_option {
    TIMEMORY_RESULTS_BY_THREAD = 1 << 0
};

struct timemory_results;

TIMEMORY_BEGIN_DECLARATIONS

/* A copy of one component's rows over all threads, which has none if it has measured nothing.
 * Returns 0, or with NULL in *results -ENOENT for an unknown component, -EINVAL or -ENOMEM. */
TIMEMORY_FUNCTION(int, timemory_results_read,
                  (const char *component, unsigned options, struct timemory_results **results),
                  return results ? (*results = NULL, 0) : 0)
/* The next row in pre-order, valid until the next call; NULL after the last. */
TIMEMORY_FUNCTION(const struct timemory_row *, timemory_results_next,
                  (struct timemory_results * results), return NULL)
TIMEMORY_FUNCTION(void, timemory_results_free, (struct timemory_results * results), return )

/* Discards the finished laps of these components, or with NULL of all, on every thread and in the
 * profile. A lap that is running counts whole when it ends. */
TIMEMORY_FUNCTION(void, timemory_results_clear, (const char *components), return )

TIMEMORY_END_DECLARATIONS

#endif
