/* libtimemory-mallocp: 3.3's way of measuring the heap in a part of a program. It turns
 * TIMEMORY_MALLOC on. Users declare these functions themselves. */
#include <pthread.h>
#include <string.h>

#include <timemory/timemory.h>

/* Each also has its name with an underscore after it, for Fortran. */
#define ENTRY(result, name, parameters)                                      \
    TIMEMORY_EXPORT result name parameters;                                  \
    TIMEMORY_EXPORT result name##_ parameters __attribute__((alias(#name))); \
    result name parameters

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t nesting;
static bool has_turned_it_on;
static uint64_t registered_id;

static bool is_on(const char *setting)
{
    const char *value = timemory_setting_get(setting);
    return value && strcmp(value, "true") == 0;
}

static uint64_t start(void)
{
    if (!is_on("ENABLE_MALLOCP"))
        return 0;
    if (nesting == 0 && !is_on("MALLOC")) {
        cxx_timemory_enabled(); /* starts the recorder, and leaves initializing to the program */
        has_turned_it_on = timemory_setting_set("MALLOC", "on") == 0;
    }
    return ++nesting;
}

static uint64_t stop(uint64_t id)
{
    if (id > 0 && nesting > 0)
        nesting = id == 1 ? 0 : nesting - 1;
    if (nesting == 0 && has_turned_it_on) {
        timemory_setting_set("MALLOC", NULL);
        has_turned_it_on = false;
    }
    registered_id = nesting ? registered_id : 0;
    return nesting;
}

/* Returns how many starts are in force, this one included, which is its id; 0 if it is refused. */
ENTRY(uint64_t, timemory_start_mallocp, (void) )
{
    pthread_mutex_lock(&lock);
    uint64_t id = start();
    pthread_mutex_unlock(&lock);
    return id;
}

/* Returns how many remain. The first id ends all. */
ENTRY(uint64_t, timemory_stop_mallocp, (uint64_t id))
{
    pthread_mutex_lock(&lock);
    uint64_t remaining = stop(id);
    pthread_mutex_unlock(&lock);
    return remaining;
}

ENTRY(void, timemory_register_mallocp, (void) )
{
    pthread_mutex_lock(&lock);
    registered_id = registered_id ? registered_id : start();
    pthread_mutex_unlock(&lock);
}

ENTRY(void, timemory_deregister_mallocp, (void) )
{
    pthread_mutex_lock(&lock);
    stop(registered_id);
    registered_id = 0;
    pthread_mutex_unlock(&lock);
}

/* A program calls this so that the linker keeps the library. */
ENTRY(void, timemory_mallocp_library_ctor, (void) )
{
}
