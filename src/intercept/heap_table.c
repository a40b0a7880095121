#include "intercept/heap_table.h"

#include "base/log.h"
#include "os/pages.h"

#define LEVEL_SIZE (TIM_TABLE_FAN_OUT * sizeof(uint64_t))

uint64_t **tim_block_table[TIM_TABLE_FAN_OUT];

static void *level_below(void **link)
{
    void *level = TIM_ACQUIRE(*link);
    if (level)
        return level;
    void *fresh = tim_pages_allocate(LEVEL_SIZE);
    if (!fresh || TIM_REPLACE(*link, &level, fresh))
        return fresh;
    tim_pages_free(fresh, LEVEL_SIZE);
    return level;
}

TIM_COLD uint64_t *tim_block_make_entry(uintptr_t address)
{
    void **leaves = level_below((void **) &tim_block_table[tim_block_top_index(address)]);
    uint64_t *leaf = leaves ? level_below(&leaves[tim_block_middle_index(address)]) : NULL;
    if (leaf)
        return leaf + tim_block_leaf_index(address);
    tim_warn("out of memory; the figures of the live heap leave some blocks out");
    return NULL;
}
