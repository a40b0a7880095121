#include "base/table.h"

#define FIRST_CAPACITY 64

static void place(struct tim_table_slots *slots, uint64_t *entry)
{
    size_t at = *entry & slots->mask;
    while (slots->entries[at])
        at = (at + 1) & slots->mask;
    TIM_PUBLISH(slots->entries[at], entry);
}

bool tim_table_add(struct tim_table *table, struct tim_arena *arena, uint64_t *entry)
{
    struct tim_table_slots *old = table->slots;
    size_t capacity = old ? old->mask + 1 : 0;
    if (table->count * 2 >= capacity) {
        size_t grown = TIM_MAX(capacity * 2, FIRST_CAPACITY);
        struct tim_table_slots *slots =
            tim_arena_allocate(arena, sizeof *slots + grown * sizeof slots->entries[0]);
        if (!slots)
            return false;
        slots->mask = grown - 1;
        for (size_t i = 0; i < capacity; i++)
            if (old->entries[i])
                place(slots, old->entries[i]);
        TIM_PUBLISH(table->slots, slots);
    }
    table->count++;
    place(table->slots, entry);
    return true;
}
