/* Reading a caller's struct whose first field is its size. */
#ifndef TIM_API_OPTIONS_H
#define TIM_API_OPTIONS_H

#include <errno.h>
#include <string.h>

#include "base/log.h"

#define TIM_LARGEST_OPTIONS 4096

/* `given` may be NULL. What it lacks is zero. Returns 0, or -EINVAL or -E2BIG after a warning. */
static inline int tim_options_read(void *known, size_t known_size, const void *given,
                                   const char *name)
{
    memset(known, 0, known_size);
    if (!given)
        return 0;
    size_t size = *(const size_t *) given;
    if (size < sizeof size || size > TIM_LARGEST_OPTIONS) {
        tim_warn("the `size` of a struct %s must be its sizeof", name);
        return -EINVAL;
    }
    for (size_t at = known_size; at < size; at++) {
        if (((const char *) given)[at]) {
            tim_warn("a struct %s uses fields of a later release", name);
            return -E2BIG;
        }
    }
    memcpy(known, given, TIM_MIN(size, known_size));
    return 0;
}

#endif
