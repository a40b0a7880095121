/* Only in the shared libtimemory. */
#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#include "base/log.h"
#include "os/fork.h"
#include "os/own_calls.h"
#include "os/tool.h"
#include "report/exchange/module.h"

#define FILE_NAME "libtimemory-exchange.so"

static const struct tim_exchange *loaded;

/* Returns NULL, or why it cannot. */
static const char *load(void)
{
    if (TIM_ACQUIRE(loaded))
        return NULL;
    void *library = tim_tool_open(FILE_NAME);
    const struct tim_exchange_module *module = library ? dlsym(library, "timemory_exchange") : NULL;
    if (!module)
        return dlerror();
    if (strcmp(module->fingerprint, tim_fingerprint) != 0)
        return "it is of another build";
    TIM_PUBLISH(loaded, module->functions);
    return NULL;
}

const struct tim_exchange *tim_exchange(const char *result)
{
    const char *problem = load();
    if (problem)
        tim_warn("no %s without " FILE_NAME ": %s. The .tim profiles do not need it", result,
                 problem);
    return TIM_ACQUIRE(loaded);
}

void tim_exchange_prepare(void)
{
    static bool has_tried;

    /* A child may have inherited the loader's lock, and may well end with exec or _exit. */
    if (tim_fork_is_child() || TIM_EXCHANGE(has_tried, true))
        return;
    int saved_errno = errno;
    tim_hooks_suppressed++;
    load();
    tim_hooks_suppressed--;
    errno = saved_errno;
}
