#include <timemory/library.h>

int main()
{
    try {
        timemory_scoped_record current("current");
        timemory_scoped_record list("list", "wall_clock, trip_count");
        TIMEMORY_REGION("thrown");
        timemory_scoped_record one("one", TRIP_COUNT);
        timemory_scoped_record two("two", CPU_CLOCK, PEAK_RSS);
        throw 1;
    } catch (int) {
        timemory_scoped_record after("after");
    }
}
