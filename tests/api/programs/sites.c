/* Built as C and as C++. */
#include <timemory/timemory.h>

static void step(int leave_early)
{
    TIMEMORY_REGION(__func__);
    if (leave_early)
        return;
    TIMEMORY_REGION("late");
}

static void descend(int levels) /* NOLINT(misc-no-recursion) */
{
    TIMEMORY_REGION_BEGIN(level, "descend");
    if (levels > 1)
        descend(levels - 1);
    TIMEMORY_REGION_END(level);
}

int main(void)
{
    TIMEMORY_REGION("main");
    for (int i = 0; i < 200; i++)
        step(i % 2);
    timemory_push_region("step");
    timemory_pop_region("step");
    timemory_push_components("trip_count");
    step(0);
    timemory_pop_components();

    TIMEMORY_REGION_BEGIN(first, "pair");
    TIMEMORY_REGION_BEGIN(second, "overlap");
    TIMEMORY_REGION_END(first);
    TIMEMORY_REGION_END(second);
    TIMEMORY_REGION_END(second);
    descend(2);

    {
        TIMEMORY_REGION("ends while paused");
        timemory_pause();
    }
    TIMEMORY_REGION("begins while paused");
    timemory_resume();
    return 0;
}
