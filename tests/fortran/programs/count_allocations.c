/* Counts the calls of malloc, which is where Fortran's temporaries come from. */
#include <stdlib.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's own malloc */
void *__libc_malloc(size_t size);

static int count;

void *malloc(size_t size)
{
    count++;
    return __libc_malloc(size);
}

int allocations_so_far(void)
{
    return count;
}
