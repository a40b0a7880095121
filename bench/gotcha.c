/* What a typed wrapper adds to a call into a shared library. The function is libc's cheapest, and
 * its own time is left in. */
#include <timemory/gotcha.h>

#include "rounds.h"

static struct timemory_gotcha timed = { .size = sizeof timed, .components = "wall_clock" };
TIMEMORY_GOTCHA_WRAP(timed, int, abs, (int x), (x));

#define CALL(token, name) sink = abs(i)
#define NOTHING(token, name)

static __thread volatile int sink;

LOOP(floor_loop, ONE_NAME, FLOOR, FLOOR)
LOOP(calls, ONE_NAME, CALL, NOTHING)

int main(void)
{
    static const struct workload workloads[] = {
        { "With a wall_clock bundle", "2", { floor_loop, calls }, false, false },
        { "The same on two threads", "2", { floor_loop, calls }, true, false },
        { "Collection paused", "-", { floor_loop, calls }, false, true },
    };
    setenv("TIMEMORY_COUT_OUTPUT", "off", 1);
    timemory_gotcha_start(&timed);
    printf("\n");
    compare("A call through a typed wrapper", workloads, sizeof workloads / sizeof *workloads);
    return 0;
}
