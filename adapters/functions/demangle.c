/* The demangler is linked in. Loading the system's libstdc++ for it would keep a program from
 * loading a newer one later. */
#include "demangle.h"

#include <string.h>

#include "adapter.h"

char *__cxa_demangle(const char *symbol, char *buffer, size_t *length, int *status);

char *tim_demangle(const char *symbol)
{
    if (strncmp(symbol, "_Z", 2) != 0)
        return NULL;
#ifdef TIM_HAVE_DEMANGLER
    int status;
    return __cxa_demangle(symbol, NULL, NULL, &status);
#else
    tim_recorder->warn("C++ functions are chosen by their mangled names: timemory was built "
                       "without libsupc++.a, which comes with g++");
    return NULL;
#endif
}
