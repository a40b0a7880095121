/* The entry points of 3.3's tool libraries, for programs that link libtimemory alone. Each loads
 * the tool's library and calls the function of the same name there. */
#include <dlfcn.h>
#include <errno.h>

#include <timemory/settings.h>

#include "base/log.h"
#include "build_options.h"
#include "intercept/hook.h"
#include "os/process.h"
#include "os/tool.h"
#include "record/source.h"
#include "settings/settings.h"

struct tool {
    const char *setting; /* that names the library */
    const char *absence; /* why this build has none, or "" */
    void *handle;
};

static void *open_tool(const struct tool *tool)
{
    const char *file = timemory_setting_get(tool->setting);
    if (tim_is_set_id()) {
        tim_warn("a set-uid program does not load TIMEMORY_%s", tool->setting);
        return NULL;
    }
    void *handle = tim_tool_open(file);
    if (!handle)
        tim_warn("cannot load TIMEMORY_%s: %s", tool->setting,
                 *tool->absence ? tool->absence : dlerror());
    return handle;
}

/* NULL after a warning. `own` is the forwarder, which a search finds if the library lacks it. */
static void *find(struct tool *tool, const char *name, const void *own)
{
    int saved_errno = errno;
    tim_hooks_suppressed++;
    void *handle = TIM_ACQUIRE(tool->handle);
    if (!handle)
        TIM_PUBLISH(tool->handle, handle = open_tool(tool));
    void *function = handle ? dlsym(handle, name) : NULL;
    if (handle && (!function || function == own)) {
        tim_warn("the library of TIMEMORY_%s has no %s", tool->setting, name);
        function = NULL;
    }
    tim_hooks_suppressed--;
    errno = saved_errno;
    return function;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a definition */
#define FORWARD(tool, result, name, parameters, arguments)                   \
    TIMEMORY_EXPORT result name parameters;                                  \
    TIMEMORY_EXPORT result name##_ parameters __attribute__((alias(#name))); \
    result name parameters                                                   \
    {                                                                        \
        __typeof__(name) *function = find(&tool, #name, (void *) name);      \
        return function ? function arguments : (result) 0;                   \
    }

#define TOOL(name, NAME)                                                                  \
    static struct tool name = { .setting = #NAME, .absence = TIM_BUILD_##NAME##_REASON }; \
    FORWARD(name, uint64_t, timemory_start_##name, (void), ())                            \
    FORWARD(name, uint64_t, timemory_stop_##name, (uint64_t id), (id))                    \
    FORWARD(name, void, timemory_register_##name, (void), ())                             \
    FORWARD(name, void, timemory_deregister_##name, (void), ())                           \
    FORWARD(name, void, timemory_##name##_library_ctor, (void), ())
/* NOLINTEND(bugprone-macro-parentheses) */

TOOL(mallocp, MALLOCP_LIBRARY)
TOOL(mpip, MPIP_LIBRARY)
TOOL(ncclp, NCCLP_LIBRARY)
TOOL(ompt, OMPT_LIBRARY)

static void follow_nccl_settings(void)
{
    if (!tim_setting_flag(TIM_SETTING_NCCLP) && !TIM_ACQUIRE(ncclp.handle))
        return;
    void (*follow)(void) = find(&ncclp, "timemory_ncclp_follow_settings", NULL);
    if (follow)
        follow();
}

const struct tim_source tim_source_nccl = {
    .variable = "TIMEMORY_NCCLP",
    .follow_settings = follow_nccl_settings,
};
