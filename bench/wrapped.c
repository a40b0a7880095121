/* The cost of a library call that is wrapped by name. The call itself is included. */
#include <timemory/settings.h>

#include "rounds.h"
#include "wrapped_library.h"

LOOP(floor_one, ONE_NAME, FLOOR, FLOOR)

static void leaves(void)
{
    for (int i = 0; i < REGIONS; i++)
        wrapped_leaf();
}

static void nested(void)
{
    for (int i = 0; i < REGIONS / 5; i++)
        wrapped_parent();
}

static const struct workload workloads[] = {
    { "One function in a loop", "2", .loops = { floor_one, leaves } },
    { "Five calls, nested, one a tail call", "2", .loops = { floor_one, nested } },
    { "The same on two threads at once", "2", .loops = { floor_one, nested }, .two_threads = true },
    { "Collection paused", "-", .loops = { floor_one, leaves }, .paused = true },
};

int main(int argc, char **argv)
{
    setenv("TIMEMORY_COUT_OUTPUT", "off", 1);
    timemory_init_library(argc, argv);
    if (timemory_setting_set("WRAP", "wrapped_*") != 0)
        return 1;
    compare("One call, wrapped by name", workloads, sizeof workloads / sizeof *workloads);
    return 0;
}
