#include "callee.h"

#include <dlfcn.h>
#include <stddef.h>

static void *library_at(const void *code)
{
    Dl_info found;
    return code && dladdr(code, &found) ? dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

/* Under lazy binding the original is not known yet, so this searches as the loader will. */
void *tim_library_called(const void *original, const void *caller, const char *symbol)
{
    void *library = library_at(original);
    void *function = library ? dlsym(library, symbol) : NULL;
    function = function ? function : dlsym(RTLD_DEFAULT, symbol);
    void *own = function ? NULL : library_at(caller);
    return library_at(own ? dlsym(own, symbol) : function);
}
