/* A program that knows nothing of timemory. */
#include <stdlib.h>

static void *volatile early;
static void *volatile kept;
/* Without PIE, taking the address makes the executable stand in for the function. */
static void *(*volatile allocate)(size_t);

static void before_any_constructor(void)
{
    early = calloc(1000, 1000);
}

__attribute__((section(".preinit_array"), used)) static void (*hook)(void) = before_any_constructor;

int main(void)
{
    allocate = malloc;
    free(early);
    void *volatile block = allocate(30000);
    kept = calloc(4, 25);
    free(block);
    return 0;
}
