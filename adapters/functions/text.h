/* Changing code that other threads may be running. Safe in a signal handler; errno is kept. */
#ifndef TIM_FUNCTIONS_TEXT_H
#define TIM_FUNCTIONS_TEXT_H

#include "object.h"

struct tim_text_window {
    uintptr_t start;
    size_t size;
    uint64_t signals;
};

void tim_text_prepare(void);
/* Makes code writable as well, for one thread at a time, and blocks its signals. Until it closes
 * the window, that thread may call nothing that could be patched. Returns 0 or an errno value. */
int tim_text_open(struct tim_text_window *window, const uint8_t *start, size_t size);
void tim_text_close(const struct tim_text_window *window);

/* Whether a processor fetches the five bytes at this place in one piece. */
static inline bool tim_text_is_indivisible(const uint8_t *site)
{
    return (uintptr_t) site % 16 + TIM_JUMP_SIZE <= 16;
}

/* With a single store, if the place is indivisible. */
void tim_text_write(uint8_t *site, const uint8_t bytes[TIM_JUMP_SIZE]);
/* False also if the place is no longer mapped. */
bool tim_text_equals(const uint8_t *site, const uint8_t bytes[TIM_JUMP_SIZE]);

#endif
