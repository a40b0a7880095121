#include <timemory/timemory.h>

int main(void)
{
    TIMEMORY_REGION("outer");
    FREE_TIMEMORY_MARKER(TIMEMORY_BLANK_MARKER("inner", WALL_CLOCK));
    return 0;
}
