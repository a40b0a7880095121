/* An allocator whose functions call one another, and that calls libc under its lock. */
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define ARENA_SIZE ((size_t) 64 << 20)
#define UNIT 8

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char *next;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
void *malloc(size_t size)
{
    pthread_mutex_lock(&lock);
    int log = open("/dev/null", O_WRONLY);
    if (write(log, "malloc\n", 7) != 7 || close(log) != 0)
        abort();
    if (!next)
        next = mmap(NULL, ARENA_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *block = next + UNIT;
    memcpy(next, &size, sizeof size);
    next = block + (size + UNIT - 1) / UNIT * UNIT;
    pthread_mutex_unlock(&lock);
    return block;
}

void free(void *block)
{
    (void) block;
}

void *calloc(size_t count, size_t size)
{
    return malloc(count * size);
}

void *realloc(void *old, size_t size)
{
    void *block = malloc(size);
    size_t old_size = old ? ((size_t *) old)[-1] : 0;
    if (old)
        memcpy(block, old, old_size < size ? old_size : size);
    free(old);
    return block;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
