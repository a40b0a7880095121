/* Initialization, observers and the log. */
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "calls.h"

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static struct sim_observer *_Atomic observers;
static _Atomic CUresult state = CUDA_ERROR_NOT_INITIALIZED;
static _Atomic pid_t owner;
static _Atomic uint32_t correlations;
static __thread uint32_t correlation;
static __thread unsigned depth;

#define FOR_OBSERVERS(hook, argument)                            \
    for (struct sim_observer *at = observers; at; at = at->next) \
        if (at->hook)                                            \
    at->hook(argument)

void sim_lock(void)
{
    pthread_mutex_lock(&lock);
}

void sim_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

void sim_forbid(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("simulated GPU: forbidden: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    abort();
}

void *sim_allocate(size_t size)
{
    static void **kept;
    void **block = calloc(1, size + 2 * sizeof *block);
    if (!block)
        abort();
    block[0] = __atomic_exchange_n(&kept, block, __ATOMIC_RELAXED);
    return block + 2;
}

void sim_log(const char *name)
{
    const char *path = getenv("SIM_GPU_CALLS");
    int file = path ? open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600) : -1;
    if (file >= 0) {
        dprintf(file, "%s\n", name);
        close(file);
    }
}

void sim_observe(struct sim_observer *observer)
{
    sim_lock();
    observer->next = observers;
    observers = observer;
    sim_unlock();
}

void sim_enter(struct sim_call *call)
{
    if (depth++ == 0) {
        correlation = ++correlations;
        sim_log(call->name);
    }
    call->correlation = correlation;
    call->context = sim_current_context();
    FOR_OBSERVERS(call, call);
}

int sim_return(struct sim_call *call, int result)
{
    call->has_returned = true;
    call->result = result;
    call->context = sim_current_context();
    FOR_OBSERVERS(call, call);
    depth--;
    return result;
}

uint32_t sim_correlation(void)
{
    return depth ? correlation : ++correlations;
}

void sim_tell_context(CUcontext context, bool is_created)
{
    if (is_created) {
        FOR_OBSERVERS(context_created, context);
    } else {
        FOR_OBSERVERS(context_ending, context);
    }
}

void sim_tell_work(const struct sim_work *work, bool is_finished)
{
    if (is_finished) {
        FOR_OBSERVERS(finished, work);
    } else {
        FOR_OBSERVERS(queued, work);
    }
}

CUresult sim_state(void)
{
    return owner == getpid() ? state : CUDA_ERROR_NOT_INITIALIZED;
}

static void shut_down(void)
{
    state = CUDA_ERROR_DEINITIALIZED;
}

static int device_count(void)
{
    const char *count = getenv("SIM_GPU_DEVICES");
    return count ? atoi(count) : 2;
}

static void initialize(void)
{
    state = CUDA_SUCCESS;
    owner = getpid();
    atexit(shut_down);
}

CUresult cuInit(unsigned flags)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    return DRIVER_UNLOCKED(cuInit,
                           device_count() ? (pthread_once(&once, initialize), sim_state())
                                          : CUDA_ERROR_NO_DEVICE,
                           flags);
}

CUresult cuDeviceGetCount(int *count)
{
    return DRIVER(cuDeviceGetCount, GIVE(count, device_count()), count);
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    return DRIVER(cuDeviceGet,
                  ordinal >= 0 && ordinal < device_count() ? GIVE(device, ordinal)
                                                           : CUDA_ERROR_INVALID_DEVICE,
                  device, ordinal);
}

CUresult cuDriverGetVersion(int *version)
{
    return GIVE(version, CUDA_VERSION);
}

CUresult cuGetErrorName(CUresult error, const char **name)
{
#define NAME(error) \
    case error:     \
        return GIVE(name, #error)
    switch (error) {
        NAME(CUDA_SUCCESS);
        NAME(CUDA_ERROR_INVALID_VALUE);
        NAME(CUDA_ERROR_OUT_OF_MEMORY);
        NAME(CUDA_ERROR_NOT_INITIALIZED);
        NAME(CUDA_ERROR_DEINITIALIZED);
        NAME(CUDA_ERROR_NO_DEVICE);
        NAME(CUDA_ERROR_INVALID_DEVICE);
        NAME(CUDA_ERROR_INVALID_CONTEXT);
        NAME(CUDA_ERROR_INVALID_HANDLE);
        NAME(CUDA_ERROR_NOT_READY);
        NAME(CUDA_ERROR_LAUNCH_FAILED);
    default:
        *name = NULL;
        return CUDA_ERROR_INVALID_VALUE;
    }
}

CUresult cuGetErrorString(CUresult error, const char **text)
{
    return cuGetErrorName(error, text);
}
