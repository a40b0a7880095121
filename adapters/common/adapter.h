/* What every library of components has. */
#ifndef TIM_COMMON_ADAPTER_H
#define TIM_COMMON_ADAPTER_H

#include <timemory/timemory.h>
#include <timemory/unstable.h>

static inline const struct timemory_unstable *tim_recorder(void)
{
    return timemory_unstable(TIMEMORY_UNSTABLE_VERSION);
}

#endif
