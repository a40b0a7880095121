/* Known amounts of work. */
#ifndef TESTS_COMPONENTS_WORK_H
#define TESTS_COMPONENTS_WORK_H

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "scenario.h"
#include "threading.h"

#define MIB (1L << 20)

static inline char *map(long size)
{
    char *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(start != MAP_FAILED);
    madvise(start, size, MADV_NOHUGEPAGE); /* one fault per page */
    return start;
}

/* Unseen by the sanitizers, which would touch pages of their own for each. */
__attribute__((no_sanitize("address", "thread"), noinline, unused)) static void
touch(volatile char *start, long size)
{
    for (long at = 0; at < size; at += getpagesize())
        start[at] = 1;
}

static inline void write_mebibytes(const char *path, int count)
{
    static char block[MIB];
    int fd = open(path, O_WRONLY | O_CREAT, 0666);
    for (int i = 0; i < count; i++)
        CHECK(write(fd, block, MIB) == MIB);
    close(fd);
}

#endif
