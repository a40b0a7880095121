/* A hash table of pointers that only grows. One thread adds at a time; any number may look up
 * meanwhile, without a lock. Entries start with their hash, and callers compare the rest. */
#ifndef TIM_BASE_TABLE_H
#define TIM_BASE_TABLE_H

#include "base/arena.h"
#include "os/compiler.h"

struct tim_table_slots {
    size_t mask;
    uint64_t *entries[];
};

/* All zero is empty. */
struct tim_table {
    struct tim_table_slots *slots;
    size_t count;
};

/* The entry that a search for this hash meets first, whatever its own hash; or NULL. */
static inline void *tim_table_first(const struct tim_table *table, uint64_t hash)
{
    struct tim_table_slots *slots = TIM_ACQUIRE(table->slots);
    return TIM_LIKELY(slots) ? TIM_ACQUIRE(slots->entries[hash & slots->mask]) : NULL;
}

/* Visits the entries that have this hash: start with *probe = 0 and call until NULL. */
static inline void *tim_table_next(const struct tim_table *table, uint64_t hash, size_t *probe)
{
    struct tim_table_slots *slots = TIM_ACQUIRE(table->slots);
    if (!slots)
        return NULL;
    for (;;) {
        uint64_t *entry = TIM_ACQUIRE(slots->entries[(hash + (*probe)++) & slots->mask]);
        if (!entry || *entry == hash)
            return entry;
    }
}

/* `entry` points at its hash. Outgrown slots stay in `arena`, since a reader may be in them. */
bool tim_table_add(struct tim_table *table, struct tim_arena *arena, uint64_t *entry);

#endif
