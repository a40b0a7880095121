/* What C and libc leave to each program. */
#ifndef TIM_COMMON_BASICS_H
#define TIM_COMMON_BASICS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <time.h>

#define TIM_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline bool tim_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline int64_t tim_monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

#endif
