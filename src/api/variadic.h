#ifndef TIM_API_VARIADIC_H
#define TIM_API_VARIADIC_H

#include <stdarg.h>

#include <timemory/enum.h>

#define TIM_MOST_ENUMERATORS 128

/* Reads at most `limit` enumerators, up to a terminator, and returns how many. */
static inline int tim_read_enumerators(va_list arguments, int *numbers, int limit)
{
    int count = 0;
    while (count < limit && (numbers[count] = va_arg(arguments, int)) < TIMEMORY_COMPONENTS_END)
        count++;
    return count;
}

#endif
