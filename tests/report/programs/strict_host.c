/* Reports from a thread with a small stack, in a program that traps floating-point errors. */
#include <fenv.h>
#include <pthread.h>

#include "scenario.h"

#define TRAPS (FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW)
#define STACK_SIZE (64 << 10)

static void *finalize(void *unused)
{
    feclearexcept(FE_ALL_EXCEPT);
    CHECK(feenableexcept(TRAPS) >= 0);
    timemory_finalize_library();
    CHECK(!fetestexcept(TRAPS));
    return unused;
}

int main(int argc, char **argv)
{
    timemory_init_library(argc, argv);
    timemory_push_region("main");
    timemory_pop_region("main");

    pthread_attr_t attributes;
    pthread_t thread;
    CHECK(pthread_attr_init(&attributes) == 0);
    CHECK(pthread_attr_setstacksize(&attributes, STACK_SIZE) == 0);
    CHECK(pthread_create(&thread, &attributes, finalize, NULL) == 0);
    return pthread_join(thread, NULL);
}
