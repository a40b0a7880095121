/* Things that each cover a range of addresses. An array's items start with a struct tim_range. */
#ifndef TIM_SYMBOLS_RANGES_H
#define TIM_SYMBOLS_RANGES_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

struct tim_range {
    uint64_t start;
    uint64_t end;
};

static inline int tim_compare_ranges(const void *first, const void *second)
{
    const struct tim_range *a = first, *b = second;
    return (a->start > b->start) - (a->start < b->start);
}

/* The last of the sorted items that starts at or before `address`, wherever it ends; or NULL. */
static inline void *tim_range_before(void *items, size_t count, size_t size, uint64_t address)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (((const struct tim_range *) (void *) ((char *) items + middle * size))->start <=
            address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? (char *) items + (low - 1) * size : NULL;
}

#define TIM_RANGES_SORT(array, compare) \
    ((array).items ? qsort((array).items, (array).count, sizeof *(array).items, compare) : (void) 0)
#define TIM_RANGE_BEFORE(array, address) \
    tim_range_before((array).items, (array).count, sizeof *(array).items, address)

#endif
