/* Threads that are running already call functions that have just been wrapped. ThreadSanitizer sees
 * no order in the relaxed flag that they wait for, so any that it finds is the library's. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <timemory/timemory.h>
#include <timemory/unstable.h>

static const struct timemory_unstable *recorder;
static bool may_call;
static int typed_calls;

static bool is_getppid(const char *symbol)
{
    return strcmp(symbol, "getppid") == 0;
}

static pid_t count_getppid(void);
static struct timemory_wrapper wrapper = { is_getppid, (void (*)(void)) count_getppid, NULL };

static pid_t count_getppid(void)
{
    pid_t (*original)(void) = (pid_t(*)(void)) recorder->take_call(&wrapper).original;
    typed_calls++;
    return original();
}

static void *call(void *kind)
{
    while (!__atomic_load_n(&may_call, __ATOMIC_RELAXED))
        usleep(1000);
    if (strcmp(kind, "typed") == 0)
        getppid();
    else
        getpgrp();
    return NULL;
}

int main(void)
{
    recorder = timemory_unstable(TIMEMORY_UNSTABLE_VERSION);
    timemory_push_region("main");
    pthread_t typed, region;
    if (pthread_create(&typed, NULL, call, "typed") != 0 ||
        pthread_create(&region, NULL, call, "region") != 0)
        abort();
    recorder->wrap(&wrapper);
    timemory_setting_set("WRAP", "getpgrp");
    __atomic_store_n(&may_call, true, __ATOMIC_RELAXED);
    pthread_join(typed, NULL);
    pthread_join(region, NULL);
    timemory_pop_region("main");
    return typed_calls != 1;
}
