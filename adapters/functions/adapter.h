/* What all files of libtimemory-functions share. */
#ifndef TIM_FUNCTIONS_ADAPTER_H
#define TIM_FUNCTIONS_ADAPTER_H

#include <stdlib.h>

#include <timemory/unstable.h>

extern const struct timemory_unstable *tim_recorder;

#define TIM_LIST(type)   \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

static inline bool tim_list_grow(void *items, size_t *capacity, size_t item_size)
{
    size_t wanted = *capacity ? 2 * *capacity : 64;
    void *old;
    __builtin_memcpy(&old, items, sizeof old);
    void *grown = reallocarray(old, wanted, item_size);
    if (!grown)
        return false;
    __builtin_memcpy(items, &grown, sizeof grown);
    *capacity = wanted;
    return true;
}

/* False without memory. */
#define TIM_LIST_ADD(list, ...)                                                \
    (((list).count < (list).capacity ||                                        \
      tim_list_grow(&(list).items, &(list).capacity, sizeof *(list).items)) && \
     ((list).items[(list).count++] = (__VA_ARGS__), true))

#define TIM_LIST_SORT(list, compare) \
    ((list).count ? qsort((list).items, (list).count, sizeof *(list).items, compare) : (void) 0)

/* For items that begin with a uint64_t. */
static inline int tim_compare_addresses(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *) first, b = *(const uint64_t *) second;
    return (a > b) - (a < b);
}

#endif
