/* A hash map from 64-bit keys to 32-bit values other than 0, for one thread. */
#ifndef TIM_BASE_MAP_H
#define TIM_BASE_MAP_H

#include <stddef.h>
#include <stdint.h>

/* All zero is empty. */
struct tim_map {
    struct tim_map_entry *entries;
    size_t capacity;
    size_t count;
};

/* 0 if the key is absent. */
uint32_t tim_map_get(const struct tim_map *map, uint64_t key);
/* The key's value, which becomes `value` if the key is new. 0 without memory. */
uint32_t tim_map_add(struct tim_map *map, uint64_t key, uint32_t value);
void tim_map_clear(struct tim_map *map);
void tim_map_free(struct tim_map *map);

#endif
