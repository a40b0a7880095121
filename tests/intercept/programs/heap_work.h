/* Allocations that the compiler cannot remove. */
#ifndef TESTS_HEAP_WORK_H
#define TESTS_HEAP_WORK_H

#include <pthread.h>

#include "scenario.h"
#include "threading.h"

#define MB ((size_t) 1000000)
#define IN_REGION(name) \
    for (int once = (timemory_push_region(name), 1); once; once = (timemory_pop_region(name), 0))

static inline void *used(void *block)
{
    static __thread void *volatile latest;

    latest = block;
    return latest;
}

static inline void churn(int count, size_t size)
{
    for (int i = 0; i < count; i++)
        free(used(malloc(size)));
}

#endif
