/* What the processor is. Every run asks, so this reads one processor's entry and no more. */
#ifndef TIM_OS_MACHINE_H
#define TIM_OS_MACHINE_H

#include <stdint.h>

/* What the system does not tell is empty or 0. */
struct tim_machine {
    const char *model;
    const char *vendor;
    const char *features; /* separated by spaces */
    int64_t megahertz;
    int64_t processors; /* online, counting hardware threads */
    int64_t cores;
    int64_t cache_bytes[3]; /* data or unified, from level 1 */
    char text[4096];        /* holds the strings */
};

void tim_machine_describe(struct tim_machine *machine);

#endif
