#include "callee.h"

#include <dlfcn.h>
#include <stddef.h>

static void *library_at(const void *code)
{
    Dl_info found;
    return code && dladdr(code, &found) ? dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

/* Under lazy binding the original is not known yet, so this searches as the loader will. */
void *tim_library_called(const struct timemory_wrapped *call, const char *symbol)
{
    void *library = library_at(call->original);
    void *function = library ? dlsym(library, symbol) : NULL;
    function = function ? function : dlsym(RTLD_DEFAULT, symbol);
    void *own = function ? NULL : library_at(call->importer);
    return library_at(own ? dlsym(own, symbol) : function);
}
