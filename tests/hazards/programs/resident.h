#ifndef TESTS_HAZARDS_RESIDENT_H
#define TESTS_HAZARDS_RESIDENT_H

#include "scenario.h"

/* Prints the bytes that the process has in memory, on a line. */
static inline void print_resident(void)
{
    char line[128];
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(file && fgets(line, sizeof line, file));
    fclose(file);
    printf("%ld\n", strtol(strchr(line, ' '), NULL, 10) * getpagesize());
}

#endif
