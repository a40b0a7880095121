/* Calls all that the jump library passes on. */
#include <timemory/library.h>

/* Linked statically, this runs before the library's own constructor. */
__attribute__((constructor(101))) static void early(void)
{
    timemory_push_region("early");
    timemory_pop_region("early");
}

int main(void)
{
    timemory_trace_set_env("TIMEMORY_TRACE_COMPONENTS", "wall_clock");
    timemory_trace_set_mpi(false, false);
    timemory_trace_init("", false, "jumps");
    timemory_push_components("cpu_clock");
    timemory_push_region("cpu");
    timemory_pop_region("cpu");
    timemory_pop_components();
    timemory_push_region("region");
    timemory_push_trace("trace");
    timemory_pop_trace("trace");
    timemory_add_hash_id(7, "hash");
    timemory_push_trace_hash(7);
    timemory_pop_trace_hash(7);
    timemory_pop_region("region");
    timemory_trace_finalize();
    timemory_push_region("late");
    return 0;
}
