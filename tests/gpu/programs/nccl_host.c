/* Loads nccl_plugin.c, binding "now" or "lazy", and calls NCCL through it and through dlsym. */
#include <dlfcn.h>
#include <string.h>

int main(int argc, char **argv)
{
    void *plugin =
        argc == 3 ? dlopen(argv[1], strcmp(argv[2], "now") ? RTLD_LAZY : RTLD_NOW) : NULL;
    if (!plugin)
        return 1;
    int (*join)(void) = dlsym(plugin, "join"), (*leave)(void) = dlsym(plugin, "leave");
    int (*exchange)(void) = dlsym(plugin, "exchange");
    int (*start_group)(void) = dlsym(plugin, "ncclGroupStart");
    return join() || exchange() || leave() || start_group() || dlerror();
}
