/* What 3.3's tool libraries share. Users declare their functions themselves. */
#ifndef TIM_TOOL_LIBRARY_H
#define TIM_TOOL_LIBRARY_H

#include <pthread.h>
#include <string.h>

#include <timemory/timemory.h>

/* Each also has its name with an underscore after it, for Fortran. */
#define ENTRY(result, name, parameters)                                      \
    TIMEMORY_EXPORT result name parameters;                                  \
    TIMEMORY_EXPORT result name##_ parameters __attribute__((alias(#name))); \
    result name parameters

/* The entry points, from `uint64_t start(void)` and `uint64_t stop(uint64_t id)`, which run under a
 * lock. A program calls the last so that the linker keeps the library. */
#define TOOL_LIBRARY(tool)                                        \
    static pthread_mutex_t tool_lock = PTHREAD_MUTEX_INITIALIZER; \
    static uint64_t registered_id;                                \
    ENTRY(uint64_t, timemory_start_##tool, (void) )               \
    {                                                             \
        pthread_mutex_lock(&tool_lock);                           \
        uint64_t id = start();                                    \
        pthread_mutex_unlock(&tool_lock);                         \
        return id;                                                \
    }                                                             \
    ENTRY(uint64_t, timemory_stop_##tool, (uint64_t id))          \
    {                                                             \
        pthread_mutex_lock(&tool_lock);                           \
        uint64_t remaining = stop(id);                            \
        registered_id = remaining ? registered_id : 0;            \
        pthread_mutex_unlock(&tool_lock);                         \
        return remaining;                                         \
    }                                                             \
    ENTRY(void, timemory_register_##tool, (void) )                \
    {                                                             \
        pthread_mutex_lock(&tool_lock);                           \
        registered_id = registered_id ? registered_id : start();  \
        pthread_mutex_unlock(&tool_lock);                         \
    }                                                             \
    ENTRY(void, timemory_deregister_##tool, (void) )              \
    {                                                             \
        pthread_mutex_lock(&tool_lock);                           \
        stop(registered_id);                                      \
        registered_id = 0;                                        \
        pthread_mutex_unlock(&tool_lock);                         \
    }                                                             \
    ENTRY(void, timemory_##tool##_library_ctor, (void) )          \
    {                                                             \
    }

static inline bool is_on(const char *setting)
{
    const char *value = timemory_setting_get(setting);
    return value && strcmp(value, "true") == 0;
}

/* Returns whether that was needed. It starts the recorder, and leaves initializing to the program.
 */
static inline bool turn_on(const char *setting)
{
    if (is_on(setting))
        return false;
    cxx_timemory_enabled();
    return timemory_setting_set(setting, "on") == 0;
}

/* The entry points of a library that only switches a setting on and off. */
#define SWITCH_LIBRARY(tool, setting)                                                         \
    static bool is_running;                                                                   \
    static uint64_t start(void)                                                               \
    {                                                                                         \
        return is_running || !is_on("ENABLE_" setting) ? 0 : (is_running = turn_on(setting)); \
    }                                                                                         \
    static uint64_t stop(uint64_t id)                                                         \
    {                                                                                         \
        if (id > 0 && is_running) {                                                           \
            timemory_setting_set(setting, NULL);                                              \
            is_running = false;                                                               \
        }                                                                                     \
        return id == 0;                                                                       \
    }                                                                                         \
    TOOL_LIBRARY(tool)

#endif
