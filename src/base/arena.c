#include "base/arena.h"

#include <string.h>

#include "os/compiler.h"
#include "os/lock.h"
#include "os/pages.h"

#define SMALLEST_SLAB ((size_t) 64 << 10)
#define LARGEST_SLAB ((size_t) 4 << 20)

struct tim_arena_slab {
    struct tim_arena_slab *previous;
    size_t size;
    size_t used;
};

void *tim_arena_allocate(struct tim_arena *arena, size_t size)
{
    if (size > PTRDIFF_MAX) /* the sums below would wrap */
        return NULL;
    size_t alignment = size % TIM_CACHE_LINE == 0 ? TIM_CACHE_LINE : 16;
    struct tim_arena_slab *slab = arena->slab;
    if (!slab || TIM_ROUND_UP(slab->used, alignment) + size > slab->size) {
        size_t slab_size = TIM_MIN(TIM_MAX(arena->size, SMALLEST_SLAB), LARGEST_SLAB);
        slab_size = TIM_MAX(slab_size, size + TIM_CACHE_LINE);
        slab = tim_pages_allocate(slab_size);
        if (!slab)
            return NULL;
        *slab = (struct tim_arena_slab){ arena->slab, slab_size, sizeof *slab };
        arena->size += slab_size;
        TIM_PUBLISH(arena->slab, slab);
    }
    size_t start = TIM_ROUND_UP(slab->used, alignment);
    slab->used = start + size;
    return (char *) slab + start;
}

char *tim_arena_copy(struct tim_arena *arena, const char *text, size_t length)
{
    char *copy = tim_arena_allocate(arena, length + 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

void tim_arena_free(struct tim_arena *arena)
{
    while (arena->slab) {
        struct tim_arena_slab *slab = arena->slab;
        arena->slab = slab->previous;
        tim_pages_free(slab, slab->size);
    }
    arena->size = 0;
}

void *tim_allocate_forever(size_t size)
{
    static struct tim_arena forever;

    tim_lock();
    void *memory = tim_arena_allocate(&forever, size);
    tim_unlock();
    return memory;
}

char *tim_copy_forever(const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = tim_allocate_forever(size);
    return copy ? memcpy(copy, text, size) : NULL;
}

bool tim_array_grow(void *items_pointer, size_t *bytes, size_t wanted_bytes)
{
    size_t new_bytes = TIM_ROUND_UP(TIM_MAX(wanted_bytes, *bytes * 2), SMALLEST_SLAB);
    void *items;
    memcpy(&items, items_pointer, sizeof items);
    items = tim_pages_resize(items, *bytes, new_bytes);
    if (!items)
        return false;
    memcpy(items_pointer, &items, sizeof items);
    *bytes = new_bytes;
    return true;
}

void tim_array_release(void *items, size_t bytes)
{
    tim_pages_free(items, bytes);
}
