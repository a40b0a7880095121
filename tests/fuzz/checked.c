/* Replacements, through the linker's --wrap, that let AddressSanitizer see more. It knows no bounds
 * inside our own pages, arenas and arrays, so here each is a block of exactly the size asked for.
 */
#include <sanitizer/asan_interface.h>
#include <stdarg.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/log.h"
#include "base/spelling.h"
#include "fuzz.h"
#include "os/pages.h"

/* NOLINTBEGIN: the linker chooses these names */
#define WRAP(name)                  \
    __typeof__(name) __real_##name; \
    __typeof__(name) __wrap_##name

WRAP(tim_pages_allocate);
void *__wrap_tim_pages_allocate(size_t size)
{
    if (size > 1 << 20 && size % 4096) /* fresh pages, which need not be touched */
        return calloc(size, 1);
    void *block;
    return posix_memalign(&block, size % 4096 ? 64 : 4096, size) ? NULL : memset(block, 0, size);
}

WRAP(tim_pages_free);
void __wrap_tim_pages_free(void *pages, size_t size)
{
    (void) size;
    free(pages);
}

WRAP(tim_pages_resize);
void *__wrap_tim_pages_resize(void *pages, size_t size, size_t new_size)
{
    void *block = __wrap_tim_pages_allocate(new_size);
    if (block && pages) {
        memcpy(block, pages, size);
        free(pages);
    }
    return block;
}

WRAP(tim_pages_map_for_reading);
const void *__wrap_tim_pages_map_for_reading(int fd, size_t size)
{
    void *block = __wrap_tim_pages_allocate(size);
    REQUIRE(block && pread(fd, block, size, 0) == (ssize_t) size);
    return block;
}

WRAP(tim_array_grow);
bool __wrap_tim_array_grow(void *items_pointer, size_t *bytes, size_t wanted_bytes)
{
    size_t new_bytes = wanted_bytes > *bytes * 2 ? wanted_bytes : *bytes * 2;
    void *items = __wrap_tim_pages_resize(*(void **) items_pointer, *bytes, new_bytes);
    if (items) {
        *(void **) items_pointer = items;
        *bytes = new_bytes;
    }
    return items;
}

WRAP(tim_arena_allocate);
void *__wrap_tim_arena_allocate(struct tim_arena *arena, size_t size)
{
    char *block = size > PTRDIFF_MAX ? NULL : __real_tim_arena_allocate(arena, size + 64);
    if (block)
        ASAN_POISON_MEMORY_REGION(block + size, 64);
    return block;
}

/* Comparing each unknown name with all known ones would take most of the time. */
WRAP(tim_suggestion_offer);
void __wrap_tim_suggestion_offer(struct tim_suggestion *suggestion, struct tim_word candidate)
{
    if (!suggestion->typed.length || !candidate.length ||
        tim_upper(*suggestion->typed.text) == tim_upper(*candidate.text))
        __real_tim_suggestion_offer(suggestion, candidate);
}

/* The real one stops formatting after its first warnings. */
WRAP(tim_warn);
void __wrap_tim_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
}
/* NOLINTEND */
