/* The components of the heap. What they measure comes from src/intercept, which a program that only
 * reads profiles does not have. */
#ifndef TIM_COMPONENTS_HEAP_H
#define TIM_COMPONENTS_HEAP_H

#include <timemory/component.h>

#include "os/compiler.h"

/* The values of memory_allocations. */
enum tim_heap_value {
    TIM_HEAP_PEAK,
    TIM_HEAP_LEFT,
    TIM_HEAP_CHANGE,
    TIM_HEAP_VALUES
};

/* The state of one instance. */
struct tim_heap_lap {
    struct tim_ledger *ledger; /* NULL unless it is running */
    uint64_t serial;
    int64_t level; /* of the live heap at its start */
};

/* These return 0 or a negative errno value. */
struct tim_heap_meter {
    int (*start)(struct tim_heap_lap *lap);
    int (*stop)(struct tim_heap_lap *lap, int64_t values[TIM_HEAP_VALUES]);
    void (*end_thread)(void);
    bool (*is_impossible)(void); /* as was found, and said, earlier */
};

extern TIM_HIDDEN const struct timemory_component tim_component_malloc_gotcha;
extern TIM_HIDDEN const struct timemory_component tim_component_memory_allocations;

/* Whether TIMEMORY_MALLOC adds memory_allocations to whatever a region measures. */
bool tim_heap_joins_regions(void);

#endif
