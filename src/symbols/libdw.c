#include "symbols/libdw.h"

#include <dlfcn.h>
#include <stdlib.h>

struct tim_libdw tim_dw;

bool tim_libdw_load(void)
{
    /* libdw would ask the servers listed here for each file that has no debug information. */
    unsetenv("DEBUGINFOD_URLS");
    void *library = dlopen("libdw.so.1", RTLD_LAZY | RTLD_LOCAL);
    bool is_whole = library != NULL;
#define TIM_FIND(name) \
    is_whole = is_whole && (tim_dw.name = (__typeof__(name) *) dlsym(library, #name));
    TIM_LIBDW_FUNCTIONS(TIM_FIND)
#undef TIM_FIND
    return is_whole;
}
