/* Only in the shared libtimemory. */
#include <dlfcn.h>
#include <string.h>

#include "base/log.h"
#include "os/tool.h"
#include "report/exchange.h"
#include "report/exchange/build.h"

#define FILE_NAME "libtimemory-exchange.so"

const struct tim_exchange *tim_exchange(const char *result)
{
    void *library = tim_tool_open(FILE_NAME);
    const struct tim_exchange *const *found = library ? dlsym(library, "timemory_exchange") : NULL;
    if (found && strcmp((*found)->build, TIM_EXCHANGE_BUILD) == 0)
        return *found;
    tim_warn("no %s without " FILE_NAME ": %s", result,
             found ? "it is of another build" : dlerror());
    return NULL;
}
