/* The size and the owner of each live block, found by its address as in a page table. A block has
 * one user at a time, and so has its entry: there is no lock and no atomic update. The allocator's
 * own idea of a size would not do, since it includes padding. */
#ifndef TIM_INTERCEPT_HEAP_TABLE_H
#define TIM_INTERCEPT_HEAP_TABLE_H

#include "os/compiler.h"

/* An entry is an owner, then the size plus one. Zero there means no block. A size that does not fit
 * is kept in the owner's bits of the next entry, whose address lies inside the block. */
#define TIM_BLOCK_SIZE_BITS 10
#define TIM_BLOCK_IS_LARGE ((UINT64_C(1) << TIM_BLOCK_SIZE_BITS) - 1)
#define TIM_BLOCK_ALIGNMENT 16
#define TIM_TABLE_FAN_OUT ((size_t) 1 << 16)

struct tim_block_facts {
    uint64_t size;
    uint64_t owner; /* 54 bits, which the table does not look at */
};

extern TIM_HIDDEN uint64_t **tim_block_table[TIM_TABLE_FAN_OUT];

/* The low bits choose at the top, so that the few blocks with less alignment take no room from the
 * rest. Bits past the 48th are left out: they may hold a tag. */
TIM_INLINE size_t tim_block_top_index(uintptr_t address)
{
    return (size_t) ((uint64_t) address >> 32 & 0xfff0) | address % TIM_BLOCK_ALIGNMENT;
}

TIM_INLINE size_t tim_block_middle_index(uintptr_t address)
{
    return address / TIM_BLOCK_ALIGNMENT / TIM_TABLE_FAN_OUT % TIM_TABLE_FAN_OUT;
}

TIM_INLINE size_t tim_block_leaf_index(uintptr_t address)
{
    return address / TIM_BLOCK_ALIGNMENT % TIM_TABLE_FAN_OUT;
}

/* NULL if no block was ever near. */
TIM_INLINE uint64_t *tim_block_entry(uintptr_t address)
{
    uint64_t **leaves = TIM_ACQUIRE(tim_block_table[tim_block_top_index(address)]);
    uint64_t *leaf =
        TIM_LIKELY(leaves) ? TIM_ACQUIRE(leaves[tim_block_middle_index(address)]) : NULL;
    return TIM_LIKELY(leaf) ? leaf + tim_block_leaf_index(address) : NULL;
}

/* NULL, after a warning, without memory. */
uint64_t *tim_block_make_entry(uintptr_t address);

TIM_INLINE uint64_t *tim_block_entry_for_writing(uintptr_t address)
{
    uint64_t *entry = tim_block_entry(address);
    return TIM_LIKELY(entry) ? entry : tim_block_make_entry(address);
}

TIM_INLINE bool tim_block_is_at(const uint64_t *entry)
{
    return TIM_LOAD(*entry) & TIM_BLOCK_IS_LARGE;
}

/* `entry` is that of `address`. False without memory. */
TIM_INLINE bool tim_block_put(uint64_t *entry, uintptr_t address, struct tim_block_facts block)
{
    uint64_t size_bits = block.size + 1;
    if (size_bits >= TIM_BLOCK_IS_LARGE) {
        uint64_t *next = tim_block_entry_for_writing(address + TIM_BLOCK_ALIGNMENT);
        if (TIM_UNLIKELY(!next))
            return false;
        TIM_STORE(*next, block.size << TIM_BLOCK_SIZE_BITS);
        size_bits = TIM_BLOCK_IS_LARGE;
    }
    TIM_STORE(*entry, block.owner << TIM_BLOCK_SIZE_BITS | size_bits);
    return true;
}

/* Removes the block at `address`. False if there is none. */
TIM_INLINE bool tim_block_take(uintptr_t address, struct tim_block_facts *block)
{
    uint64_t *entry = tim_block_entry(address);
    uint64_t bits = TIM_LIKELY(entry) ? TIM_LOAD(*entry) : 0;
    uint64_t size_bits = bits & TIM_BLOCK_IS_LARGE;
    if (TIM_UNLIKELY(!size_bits))
        return false;
    TIM_STORE(*entry, 0);
    *block = (struct tim_block_facts){ size_bits - 1, bits >> TIM_BLOCK_SIZE_BITS };
    if (size_bits == TIM_BLOCK_IS_LARGE) {
        const uint64_t *next = tim_block_entry(address + TIM_BLOCK_ALIGNMENT);
        uint64_t next_bits = TIM_LIKELY(next) ? TIM_LOAD(*next) : 0;
        /* Another block is there only if this one was freed behind our back. */
        block->size = next_bits & TIM_BLOCK_IS_LARGE ? 0 : next_bits >> TIM_BLOCK_SIZE_BITS;
    }
    return true;
}

#endif
