/* Whether repeating something takes memory. */
#ifndef TESTS_RESIDENT_H
#define TESTS_RESIDENT_H

#include "scenario.h"

static inline long resident_kb(void)
{
    char line[256];
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(file && fgets(line, sizeof line, file));
    fclose(file);
    return strtol(strchr(line, ' '), NULL, 10) * (sysconf(_SC_PAGESIZE) / 1024);
}

/* Runs `step` as often as the scenario's argument says. The first tenth is a warm-up. */
static inline void repeat_in_flat_memory(void (*step)(void))
{
    long times = number_argument(0);
    long before = 0;
    for (long i = 0; i < times; i++) {
        if (i == times / 10)
            before = resident_kb();
        step();
    }
    long growth = resident_kb() - before;
    if (growth > 400 && !getenv("MEMORY_MAY_GROW"))
        fprintf(stderr, "memory grew by %ld KB\n", growth);
}

#endif
