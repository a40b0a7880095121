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

void plugin_begin(struct timemory_bundle *bundle, struct timemory_bundle_type *type,
                  struct timemory_context *context)
{
    timemory_bundle_begin(bundle, type, "bundle");
    timemory_context_capture(context);
}

void plugin_end(struct timemory_bundle *bundle, const struct timemory_context *context, bool reads)
{
    if (reads && !timemory_bundle_member(bundle, "wall_clock")->running)
        abort();
    timemory_bundle_end(bundle);
    timemory_context_enter(context);
    plugin_work(NULL);
    timemory_context_leave();
}

void plugin_clear(void)
{
    timemory_results_clear(NULL);
}

void plugin_pause(void)
{
    timemory_pause();
}

void plugin_finalize(void)
{
    timemory_finalize_library();
}
