/* Built several times: NUMBER tells the copies apart. */
#include <dlfcn.h>
#include <unistd.h>

#ifndef NUMBER
#define NUMBER 1
#endif

__attribute__((constructor)) static void start(void)
{
    getppid();
}

__attribute__((destructor)) static void end(void)
{
    getpgrp();
}

/* Weak, so that no compiler binds the library's own calls. */
__attribute__((weak)) int plugin_number(void)
{
    return NUMBER;
}

int plugin_asks_number(void)
{
    return 10 * plugin_number();
}

int plugin_looks_up_number(void)
{
    return 100 * ((int (*)(void)) dlsym(RTLD_DEFAULT, "plugin_number"))();
}

int plugin_chain(void)
{
    int (*next)(void) = (int (*)(void)) dlsym(RTLD_NEXT, "plugin_chain");
    return NUMBER + (next ? 10 * next() : 0);
}

int plugin_opens(const char *name)
{
    void *sibling = dlopen(name, RTLD_LAZY);
    return sibling ? ((int (*)(void)) dlsym(sibling, "plugin_number"))() : -1;
}

/* After a tail call, the loader acts for the caller's caller. */
void *plugin_jumps_to_dlopen(const char *name)
{
    return dlopen(name, RTLD_LAZY);
}

void *plugin_jumps_to_dlsym(const char *name)
{
    return dlsym(RTLD_NEXT, name);
}
