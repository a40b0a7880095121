/* libtimemory-entry-points: calls the --init-functions and --fini-functions of `timemory-run`.
 * It comes first in LD_PRELOAD, so it is initialized after all other libraries and ends before. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include <timemory/unstable.h>

static void call_each(const char *variable)
{
    const char *list = secure_getenv(variable);
    char *names = list ? strdup(list) : NULL;
    for (char *rest = names, *name; (name = strsep(&rest, "\n"));) {
        void (*function)(void) = (void (*)(void)) dlsym(RTLD_DEFAULT, name);
        const struct timemory_unstable *recorder = timemory_unstable(TIMEMORY_UNSTABLE_VERSION);
        if (function)
            function();
        else if (recorder)
            recorder->warn("cannot call %s: no library defines it", name);
    }
    free(names);
}

__attribute__((constructor)) static void begin(void)
{
    call_each(TIMEMORY_ORDER_INIT_FUNCTIONS);
}

__attribute__((destructor)) static void end(void)
{
    call_each(TIMEMORY_ORDER_FINI_FUNCTIONS);
}
