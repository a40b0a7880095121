#include "base/map.h"

#include "base/hash.h"
#include "os/pages.h"

#define FIRST_CAPACITY 256

struct __attribute__((packed, aligned(4))) tim_map_entry {
    uint64_t key;
    uint32_t value;
};

static struct tim_map_entry *find(const struct tim_map *map, uint64_t key)
{
    /* Keys are often consecutive numbers, which then share a cache line. */
    size_t at = tim_hash_pair(key / 4, 0) * 4 + key % 4;
    for (;; at++) {
        struct tim_map_entry *entry = &map->entries[at & (map->capacity - 1)];
        if (!entry->value || entry->key == key)
            return entry;
    }
}

static bool grow(struct tim_map *map)
{
    struct tim_map grown = { .capacity = TIM_MAX(map->capacity * 2, FIRST_CAPACITY),
                             .count = map->count };
    grown.entries = tim_pages_allocate(grown.capacity * sizeof *grown.entries);
    if (!grown.entries)
        return false;
    tim_pages_prefault(grown.entries, grown.capacity * sizeof *grown.entries);
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].value)
            *find(&grown, map->entries[i].key) = map->entries[i];
    tim_map_free(map);
    *map = grown;
    return true;
}

uint32_t tim_map_get(const struct tim_map *map, uint64_t key)
{
    return map->entries ? find(map, key)->value : 0;
}

uint32_t tim_map_add(struct tim_map *map, uint64_t key, uint32_t value)
{
    if (map->count * 3 >= map->capacity * 2 && !grow(map))
        return 0;
    struct tim_map_entry *entry = find(map, key);
    if (!entry->value) {
        *entry = (struct tim_map_entry){ key, value };
        map->count++;
    }
    return entry->value;
}

void tim_map_free(struct tim_map *map)
{
    tim_pages_free(map->entries, map->capacity * sizeof *map->entries);
    *map = (struct tim_map){ 0 };
}

void tim_map_clear(struct tim_map *map)
{
    if (map->entries)
        __builtin_memset(map->entries, 0, map->capacity * sizeof *map->entries);
    map->count = 0;
}
