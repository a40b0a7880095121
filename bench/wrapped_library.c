/* Functions that do nothing, for bench/wrapped.c to call through the dynamic linker. */
#include "wrapped_library.h"

void wrapped_leaf(void)
{
    __asm__ volatile("");
}

double wrapped_scale(double value, int factor)
{
    return value * factor;
}

void wrapped_parent(void)
{
    wrapped_scale(1, 2);
    wrapped_scale(1, 2);
    wrapped_scale(1, 2);
    wrapped_leaf(); /* a tail call */
}
