#include "cuda/cupti/injection.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

#include "cuda/cupti/memory.h"
#include "cuda/cupti/records.h"

TIMEMORY_VISIBLE int InitializeInjection(void);

static bool has_come;

bool tim_injection_is_ahead(void)
{
    const char *path = secure_getenv(TIMEMORY_GPU_VARIABLE);
    if (!path || !*path || __atomic_load_n(&has_come, __ATOMIC_SEQ_CST))
        return false;
    Dl_info own;
    void *named = dlopen(path, RTLD_NOLOAD | RTLD_LAZY);
    bool is_ours =
        named && dladdr(&has_come, &own) && named == dlopen(own.dli_fname, RTLD_NOLOAD | RTLD_LAZY);
    if (named)
        dlclose(named);
    dlerror();
    return is_ours;
}

int InitializeInjection(void)
{
    int saved_errno = errno;
    __atomic_store_n(&has_come, true, __ATOMIC_SEQ_CST);
    if (tim_recorder()) {
        tim_records_start_waiting(); /* this says what is wrong with CUPTI */
        tim_cuda_memory_start();
    }
    errno = saved_errno;
    return 1;
}
