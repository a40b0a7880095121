/* Known amounts of work. */
#ifndef TESTS_COMPONENTS_WORK_H
#define TESTS_COMPONENTS_WORK_H

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "scenario.h"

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

static inline void wait_for(pid_t child)
{
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static inline pthread_t start_thread(void *(*function)(void *) )
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, function, NULL) == 0);
    return thread;
}

#endif
