/* Loaded with dlopen: calls the library, has a function that nobody else has, and wraps one. */
#include <timemory/gotcha.h>

#include "gotcha_library.h"

int old_versioned(void);
__asm__(".symver old_versioned, versioned@V1");

int only_in_plugin(void)
{
    return add(old_versioned(), 10);
}

static struct timemory_gotcha own = { .size = sizeof own,
                                      .components = "wall_clock",
                                      .tool = "plugin" };
TIMEMORY_GOTCHA_WRAP(own, int, add, (int a, int b), (a, b));
TIMEMORY_GOTCHA_WRAP_VOID(own, call_back, (void (*function)(void)), (function));

int start_wrapping(void)
{
    timemory_gotcha_start(&own);
    return 0;
}
