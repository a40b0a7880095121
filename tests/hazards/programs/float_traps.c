/* Does no floating-point arithmetic, so any flag or trap is timemory's. With an argument it traps
 * all exceptions, and without one it only watches the flags. */
#include <fcntl.h>
#include <fenv.h>

#include "scenario.h"

#define LAPS 3000
#define IS_UNTOUCHED() CHECK(fetestexcept(FE_ALL_EXCEPT) == 0 && fegetexcept() == traps)

__attribute__((noinline)) void f_work(int lap);

/* The first lap is long, and the first block large, so that sums of squares pass 2^53. */
void f_work(int lap)
{
    void *volatile block = malloc(lap ? (size_t) lap : 100000001);
    free(block);
    close(open("/dev/null", O_RDONLY));
    if (lap == 0)
        usleep(60000);
}

int main(int argc, char **argv)
{
    int traps = argc > 1 ? FE_ALL_EXCEPT : 0;
    CHECK(fetestexcept(FE_ALL_EXCEPT) == 0);
    if (feenableexcept(traps) < 0)
        traps = 0; /* most Arm processors have none */
    timemory_init_library(argc, argv);
    for (int lap = 0; lap < LAPS; lap++) {
        timemory_push_region("lap");
        IS_UNTOUCHED();
        f_work(lap);
        IS_UNTOUCHED();
        timemory_pop_region("lap");
        IS_UNTOUCHED();
    }
    CHECK(timemory_write_report(NULL) == 0);
    timemory_finalize_library();
    IS_UNTOUCHED();
    return 0;
}
