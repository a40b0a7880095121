/* Reading memory that may not be there. Safe in a signal handler; errno is kept. */
#ifndef TIM_OS_MEMORY_H
#define TIM_OS_MEMORY_H

#include "os/compiler.h"

/* Copies as much as can be read, even while it is being unmapped, and returns how much. */
size_t tim_memory_copy(void *to, uintptr_t from, size_t size);

/* Remembers which pages were readable, for the moment that one task takes. All zero is empty. */
struct tim_memory_probe {
    uintptr_t pages[8];
};

/* Cheaper, for memory that nobody is unmapping but whose address may be wrong. */
bool tim_memory_is_readable(struct tim_memory_probe *probe, uintptr_t address, size_t size);

/* For functions that read other code's stack frames, which a sanitizer fences off. */
#define TIM_UNCHECKED __attribute__((no_sanitize("address", "thread", "undefined")))

#endif
