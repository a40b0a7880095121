/* A fuzz target takes one input, and ends the process if it has found a fault. It works in the
 * current folder. libFuzzer calls it, or else replay.c. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition)                                                          \
    do {                                                                            \
        if (!(condition)) {                                                         \
            fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition); \
            abort();                                                                \
        }                                                                           \
    } while (0)

static inline void write_input(const char *name, const void *data, size_t size)
{
    remove(name); /* ext4 writes a file to disk if it was truncated */
    FILE *file = fopen(name, "w");
    REQUIRE(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
}

#endif
