/* The driver loads the library that CUDA_INJECTION64_PATH names, in the first cuInit. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

#include "calls.h"

static void inject(void)
{
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *library = path && *path ? dlopen(path, RTLD_NOW) : NULL;
    int (*initialize)(void) =
        library ? (int (*)(void)) dlsym(library, "InitializeInjection") : NULL;
    if (initialize)
        initialize();
}

static void see(struct sim_call *call)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (call->domain == CUPTI_CB_DOMAIN_DRIVER_API && call->id == CUPTI_DRIVER_TRACE_CBID_cuInit)
        pthread_once(&once, inject);
}

__attribute__((constructor)) static void watch_for_init(void)
{
    static struct sim_observer observer = { .call = see };

    sim_observe(&observer);
}
