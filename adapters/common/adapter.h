/* What the adapters that libtimemory loads have in common. */
#ifndef TIM_COMMON_ADAPTER_H
#define TIM_COMMON_ADAPTER_H

#include <string.h>

#include <timemory/timemory.h>
#include <timemory/unstable.h>

/* libtimemory checks the version before it calls us. */
static inline const struct timemory_unstable *tim_recorder(void)
{
    static const struct timemory_unstable *recorder;

    if (!__atomic_load_n(&recorder, __ATOMIC_RELAXED))
        __atomic_store_n(&recorder, timemory_unstable(TIMEMORY_UNSTABLE_VERSION), __ATOMIC_RELAXED);
    return __atomic_load_n(&recorder, __ATOMIC_RELAXED);
}

static inline bool tim_is_on(const char *setting)
{
    return strcmp(timemory_setting_get(setting), "true") == 0;
}

#endif
