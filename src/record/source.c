#include "record/source.h"

#include <errno.h>
#include <stdlib.h>

#include "os/compiler.h"

#define TIM_REGISTER(name) extern const struct tim_source name;
#include "sources.def"
#undef TIM_REGISTER

static const struct tim_source *const sources[] = {
#define TIM_REGISTER(name) &(name),
#include "sources.def"
#undef TIM_REGISTER
    NULL,
};

bool tim_sources_are_in_environment(void)
{
    for (const struct tim_source *const *source = sources; *source; source++)
        if ((*source)->variable && getenv((*source)->variable))
            return true;
    return false;
}

void tim_sources_follow_settings(void)
{
    int saved_errno = errno;
    for (const struct tim_source *const *source = sources; *source; source++)
        if ((*source)->follow_settings)
            (*source)->follow_settings();
    errno = saved_errno;
}

void tim_sources_finish(void)
{
    for (const struct tim_source *const *source = sources; *source; source++)
        if ((*source)->finish)
            (*source)->finish();
}

void tim_sources_begin_thread(void)
{
    for (const struct tim_source *const *source = sources; *source; source++)
        if ((*source)->begin_thread)
            (*source)->begin_thread();
}

void tim_sources_end_thread(void)
{
    for (const struct tim_source *const *source = sources; *source; source++)
        if ((*source)->end_thread)
            (*source)->end_thread();
}

void tim_sources_begin_trace(void)
{
    for (const struct tim_source *const *source = sources; *source; source++)
        if ((*source)->begin_trace)
            (*source)->begin_trace();
}
