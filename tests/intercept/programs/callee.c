/* Functions to wrap, through which the program's own code runs. */
#include "callee.h"

int lib_outer(int (*function)(int), int value)
{
    return function(value) + 1;
}

int lib_inner(int (*function)(int), int value)
{
    return function(value) + 2;
}

int lib_jump(int (*function)(int), int value)
{
    return function(value);
}

int lib_leaf(int value)
{
    return value + 1;
}

/* Weak, so that they call each other through the table. */
__attribute__((weak)) int lib_even(int value)
{
    return value == 0 ? 1 : lib_odd(value - 1);
}

__attribute__((weak)) int lib_odd(int value)
{
    return value == 0 ? 0 : lib_even(value - 1);
}
