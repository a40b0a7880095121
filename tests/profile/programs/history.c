/* Laps of known sizes in bursts, with edges of intervals between them. It prints each lap. With an
 * argument it dies at the end. */
#include <signal.h>

#include "scenario.h"

static int64_t work_done;

static int read_work(int64_t *readings)
{
    readings[0] = work_done;
    return 0;
}

static const struct timemory_component work = {
    .size = sizeof work,
    .name = "work",
    .description = "Work done",
    .read = read_work,
};
TIMEMORY_REGISTER_COMPONENT(work);

static void lap(const char *name, int64_t amount)
{
    timemory_push_region(name);
    work_done += amount;
    timemory_pop_region(name);
    printf("%s %lld\n", name, (long long) amount);
}

int main(int argc, char **argv)
{
    (void) argv;
    timemory_push_components("work");
    for (int burst = 0; burst < 16; burst++, nap_ms(50)) {
        for (int i = 0; i < 5; i++) {
            lap("steady", 100 + (burst * 7 + i * 13) % 20);
            lap("grows", (burst < 8 ? 100 : 400) + burst + i);
            lap("shrinks", (burst < 8 ? 400 : 100) - burst - i);
            lap("stalls", burst == 6 && i == 2 ? 1000000000000 : 100 + i);
        }
        lap("single", 50 + burst % 3);
    }
    fflush(stdout);
    if (argc > 1)
        raise(SIGKILL);
    return 0;
}
