/* Knows nothing of timemory. Touches 64 MB and spends 0.1 s of CPU time. */
#include <stdlib.h>
#include <time.h>

int main(void)
{
    const size_t size = 64000000;
    volatile char *memory = malloc(size);
    for (size_t at = 0; memory && at < size; at += 1000)
        memory[at] = 1;
    while (clock() < CLOCKS_PER_SEC / 10)
        continue;
    free((void *) memory);
    return 7;
}
