/* Which processors to use, and which working sets lie in each of their caches. */
#ifndef TIM_ERT_TOPOLOGY_H
#define TIM_ERT_TOPOLOGY_H

#include "ert/device.h"

/* The fourth has no roof, but memory lies beyond it. */
#define TIM_ERT_CACHES 4

struct tim_ert_processor {
    int number;
    int core;         /* its lowest processor, as for a cache */
    unsigned sibling; /* how many usable processors of the core come before it */
    unsigned turn;    /* how many like it come before it in its last cache */
    struct {
        uint64_t bytes; /* 0 if there is none */
        int first;
    } caches[TIM_ERT_CACHES];
};

/* Fills in all but the numbers, from <root>/sys, and sorts into the order of use: cores before
 * their further hardware threads, and in turn from each last cache. Returns the number of cores. */
unsigned tim_ert_order_processors(const char *root, struct tim_ert_processor *processors,
                                  unsigned count);

/* Sets the sizes in `device` for a worker on each of these, with `most_bytes` for all. Returns how
 * many bytes it takes to measure memory. */
uint64_t tim_ert_plan_sizes(const struct tim_ert_processor *processors, unsigned count,
                            uint64_t most_bytes, struct tim_ert_device *device);

#endif
