/* A DLL that measures under the loader's lock, after ExitProcess has ended the other threads. */
#include <timemory/library.h>

__attribute__((destructor)) static void leave(void)
{
    timemory_push_components("wall_clock, stuck");
    timemory_push_region("farewell");
    timemory_pop_region("farewell");
}
