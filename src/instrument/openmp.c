/* TIMEMORY_OPENMP and ompt_handle: libtimemory-ompt does the measuring. */
#include <dlfcn.h>

#include "base/log.h"
#include "build_options.h"
#include "components/openmp.h"
#include "os/lock.h"
#include "os/own_calls.h"
#include "os/process.h"
#include "os/tool.h"
#include "record/source.h"
#include "settings/settings.h"

typedef void holder(int change);

/* NULL after a warning. */
static holder *find_holder(void)
{
    static holder *found;

    if (TIM_ACQUIRE(found))
        return TIM_ACQUIRE(found);
    tim_hooks_suppressed++;
    void *library =
        tim_is_set_id() ? NULL : tim_tool_open(tim_setting_text(TIM_SETTING_OMPT_LIBRARY));
    holder *hold = library ? (holder *) dlsym(library, "timemory_ompt_hold") : NULL;
    if (!hold && !TIM_BUILD_OMPT_LIBRARY)
        tim_warn("OpenMP is not measured: " TIM_BUILD_OMPT_LIBRARY_REASON);
    else if (!hold)
        tim_warn("OpenMP is not measured: %s",
                 tim_is_set_id() ? "the program is set-uid" : dlerror());
    tim_hooks_suppressed--;
    TIM_PUBLISH(found, hold);
    return hold;
}

void tim_openmp_hold(int change)
{
    holder *hold = find_holder();
    if (hold)
        hold(change);
}

static void follow_settings(void)
{
    static bool is_held;

    bool wanted = tim_setting_flag(TIM_SETTING_OPENMP) && tim_setting_flag(TIM_SETTING_ENABLED);
    if (TIM_EXCHANGE(is_held, wanted) != wanted)
        tim_openmp_hold(wanted ? 1 : -1);
}

const struct tim_source tim_source_openmp = {
    .variable = "TIMEMORY_OPENMP",
    .follow_settings = follow_settings,
};
