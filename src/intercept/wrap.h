/* Functions that TIMEMORY_WRAP names. */
#ifndef TIM_INTERCEPT_WRAP_H
#define TIM_INTERCEPT_WRAP_H

#include <stdbool.h>
#include <stddef.h>

struct tim_wrap_pattern {
    const char *text;
    bool matched; /* by a function that this process imports or has looked up */
};

/* Valid while the caller holds tim_lock. */
size_t tim_wrap_patterns(const struct tim_wrap_pattern **result);

#endif
