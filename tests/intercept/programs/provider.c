#include "provider.h"

int lib_variable = 7;
__thread int lib_thread_variable = 8;
operation lib_table[2] = { lib_next, lib_in_tables };
const operation lib_constant_table[2] = { lib_next, lib_in_tables };

/* Weak, or Clang would bind the library's own calls at compile time. */
__attribute__((weak)) int lib_next(int value)
{
    return value + 1;
}

__attribute__((weak)) int lib_in_tables(int value)
{
    return value + 2;
}

static int triple(int value)
{
    return 3 * value;
}

__attribute__((used)) static operation choose(void)
{
    return triple;
}

int lib_indirect(int value) __attribute__((ifunc("choose")));

__asm__(".symver first_version, lib_versioned@V1");
int first_version(int value)
{
    return value + 100;
}

__asm__(".symver second_version, lib_versioned@@V2");
int second_version(int value)
{
    return value + 200;
}

int lib_calls_next(int times)
{
    int value = 0;
    for (int i = 0; i < times; i++)
        value = lib_next(value);
    return value;
}

operation lib_address_of_next(void)
{
    return lib_next;
}

int lib_recognizes(operation function)
{
    return function == lib_next || function == lib_in_tables;
}
