/* Follows the blocks that a program holds on its devices. Each adapter has its own copy, and so
 * its own books. These functions keep errno, and any thread may call them. */
#ifndef TIM_COMMON_DEVICE_MEMORY_H
#define TIM_COMMON_DEVICE_MEMORY_H

#include "common/adapter.h"

enum {
    TIM_DEVICE_ALLOCATED,
    TIM_DEVICE_FREED,
    TIM_DEVICE_PEAK,
    TIM_DEVICE_LEFT,
    TIM_DEVICE_VALUES
};

extern const struct timemory_value tim_device_values[TIM_DEVICE_VALUES];

/* clang-format off */
#define TIM_COUNTS_DEVICE_MEMORY \
    .flags = TIMEMORY_CHARGED_LATE, .values = tim_device_values, .value_count = TIM_DEVICE_VALUES
/* clang-format on */

struct tim_device_block;

/* Once, before the others. If `has_seen_all` is given and says no, nothing counts as left. */
void tim_device_memory_begin(const struct timemory_component *registered,
                             bool (*has_seen_all)(void));

/* After a call that has succeeded. The block ends with its `owner`, unless that is 0. */
void tim_device_allocated(const char *function, uint64_t address, uint64_t bytes, uintptr_t owner);
/* Before the call, since another thread may get the address before it returns. NULL if unknown. */
struct tim_device_block *tim_device_freeing(uint64_t address);
/* After it, with that result. */
void tim_device_freed(const char *function, struct tim_device_block *block, bool has_succeeded);
/* Its blocks are gone, and were never freed. */
void tim_device_owner_ended(uintptr_t owner);

#endif
