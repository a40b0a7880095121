/* A plug-in that marks regions, also while it is loaded and unloaded. NAME is its label. */
#include <timemory/timemory.h>

#ifndef NAME
#define NAME "plug-in"
#endif

__attribute__((constructor)) static void load(void)
{
    TIMEMORY_REGION("load " NAME);
}

__attribute__((destructor)) static void unload(void)
{
    TIMEMORY_REGION("unload " NAME);
}

void plugin_work(void (*inner)(void))
{
    timemory_push_region(NAME);
    if (inner)
        inner();
    timemory_pop_region(NAME);
}

void plugin_pause(void)
{
    timemory_pause();
}

void plugin_finalize(void)
{
    timemory_finalize_library();
}
