/* Memory for bookkeeping, from our own pages. Everything comes zeroed; failure is NULL or false. */
#ifndef TIM_BASE_ARENA_H
#define TIM_BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

/* Many allocations that are released together. All zero is empty. One thread at a time. */
struct tim_arena {
    struct tim_arena_slab *slab;
    size_t size; /* of all slabs */
};

/* Aligned to 16 bytes, or to a cache line if `size` is a multiple of one. */
void *tim_arena_allocate(struct tim_arena *arena, size_t size);
char *tim_arena_copy(struct tim_arena *arena, const char *text, size_t length);
void tim_arena_free(struct tim_arena *arena);

/* Memory that is never released. Any thread; takes tim_lock. */
void *tim_allocate_forever(size_t size);
char *tim_copy_forever(const char *text);

/* A growable array of some type. All zero is empty. Growing moves the items. */
#define TIM_ARRAY(type) \
    struct {            \
        type *items;    \
        size_t count;   \
        size_t bytes;   \
    }

bool tim_array_grow(void *items_pointer, size_t *bytes, size_t wanted_bytes);
void tim_array_release(void *items, size_t bytes);

/* Makes room for `wanted` items; leaves `count` alone. */
#define TIM_ARRAY_RESERVE(array, wanted)                  \
    ((wanted) * sizeof *(array).items <= (array).bytes || \
     tim_array_grow(&(array).items, &(array).bytes, (wanted) * sizeof *(array).items))
/* A pointer to a new last item, or NULL. */
#define TIM_ARRAY_APPEND(array) \
    __extension__(              \
        { TIM_ARRAY_RESERVE(array, (array).count + 1) ? &(array).items[(array).count++] : NULL; })
#define TIM_ARRAY_FREE(array)                                               \
    (tim_array_release((array).items, (array).bytes), (array).items = NULL, \
     (array).count = (array).bytes = 0)

#endif
