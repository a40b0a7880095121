/* Leaves the profiles for the tests of the HTML report that script.c cannot. */
#include <signal.h>
#include <sys/wait.h>

#include "scenario.h"

static void spin(long turns)
{
    for (volatile long left = turns; left > 0; left--)
        continue;
}

static void varied(void)
{
    timemory_push_region("main");
    for (int i = 1; i <= 5; i++) {
        timemory_push_region("allocate");
        char *volatile block = malloc((size_t) i * 100000);
        spin(20000000);
        nap_ms(3);
        timemory_pop_region("allocate");
        timemory_push_region("release");
        free(block);
        timemory_pop_region("release");
    }
    timemory_pop_region("main");
}

static void slowing(void)
{
    for (int i = 0; i < 130; i++) {
        timemory_push_region("step");
        nap_ms(i < 120 ? 1 : 25);
        timemory_pop_region("step");
    }
}

static void wide(void)
{
    for (long i = 0; i < number_argument(0); i++) {
        char label[32];
        snprintf(label, sizeof label, "row %ld", i);
        laps(label, 1);
    }
}

static void forks(void)
{
    for (long i = 0; i < number_argument(0); i++) {
        pid_t child = fork();
        if (child == 0) {
            laps("work", i + 1);
            exit(0);
        }
        CHECK(waitpid(child, NULL, 0) == child);
    }
}

static void killed(void)
{
    timemory_push_region("main");
    laps("step", 3);
    timemory_push_region("</pre><b>&amp;");
    nap_ms(5);
    laps("last event", 1);
    raise(SIGKILL);
}

static void hot(void)
{
    for (int i = 0; i < 50000; i++)
        spin(1);
}

SCENARIO_MAIN(SCENARIO(varied), SCENARIO(slowing), SCENARIO(wide), SCENARIO(forks),
              SCENARIO(killed), SCENARIO(hot))
