/* What a call of the allocator does to the table, the ledgers and the rows. errno is kept. */
#ifndef TIM_INTERCEPT_HEAP_COUNT_H
#define TIM_INTERCEPT_HEAP_COUNT_H

#include "intercept/heap.h"

/* `block` is NULL if the call failed. */
void tim_heap_count_allocation(const void *block, size_t size, enum tim_heap_function function);
/* Before the allocator gets the block back, since another thread may then be given its address. */
void tim_heap_count_free(const void *block, enum tim_heap_function function);
/* For a block that tim_block_take has removed, and that is gone without a call of its own. */
void tim_heap_release(struct tim_block_facts block);

#endif
