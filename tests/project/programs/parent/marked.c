#include <timemory/timemory.h>

int main(void)
{
    for (int lap = 0; lap < 3; lap++) {
        timemory_push_region("lap");
        timemory_pop_region("lap");
    }
    return 0;
}
