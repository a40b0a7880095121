/* Memory that comes and goes with regions and bundles. A block may be given back on any thread,
 * also in a signal handler or after finalization. */
#ifndef TIM_RECORD_POOL_H
#define TIM_RECORD_POOL_H

#include "os/compiler.h"

#define TIM_POOL_CLASSES 16
#define TIM_LARGEST_BLOCK ((size_t) TIM_CACHE_LINE << (TIM_POOL_CLASSES - 1))

/* A thread's own free blocks. */
struct tim_pool {
    struct tim_block *free[TIM_POOL_CLASSES];
    size_t bytes;
    bool busy;
};

/* Zeroed and aligned to a cache line; NULL without memory. */
void *tim_pool_take(size_t size);
void tim_pool_give(void *memory, size_t size);
/* For a thread that is ending: its free blocks go back to all. */
void tim_pool_drain(void);

#endif
