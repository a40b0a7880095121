#include "os/demangle.h"

#include <dlfcn.h>
#include <string.h>

#include "os/compiler.h"
#include "os/dying.h"

typedef char *demangler(const char *symbol, char *buffer, size_t *length, int *status);

static char *no_demangler(const char *symbol, char *buffer, size_t *length, int *status)
{
    (void) symbol, (void) buffer, (void) length, (void) status;
    return NULL;
}

char *tim_demangle(const char *symbol)
{
    static demangler *loaded;

    if (strncmp(symbol, "_Z", 2) != 0 || tim_is_dying())
        return NULL;
    demangler *demangle = TIM_ACQUIRE(loaded);
    if (!demangle) {
        void *library = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_LOCAL);
        demangle = library ? (demangler *) dlsym(library, "__cxa_demangle") : NULL;
        demangle = demangle ? demangle : no_demangler;
        TIM_PUBLISH(loaded, demangle);
    }
    int status;
    return demangle(symbol, NULL, NULL, &status);
}
