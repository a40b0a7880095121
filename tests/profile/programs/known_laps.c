/* Laps of exactly the nanoseconds on standard input, by way of a clock of our own. A line is a
 * label and a duration; the label "thread" starts a new thread for the lines after it. */
#include <pthread.h>
#include <sys/syscall.h>

#include "scenario.h"

static _Atomic long long fake_ns = 1000;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *now)
{
    if (clock != CLOCK_MONOTONIC)
        return (int) syscall(SYS_clock_gettime, clock, now);
    *now = (struct timespec){ fake_ns / 1000000000, fake_ns % 1000000000 };
    return 0;
}

static void *play(void *unused)
{
    char label[64];
    while (fgets(label, sizeof label, stdin)) {
        char *space = strchr(label, ' ');
        CHECK(space);
        *space = '\0';
        if (strcmp(label, "thread") == 0) {
            pthread_t thread;
            CHECK(pthread_create(&thread, NULL, play, NULL) == 0);
            CHECK(pthread_join(thread, NULL) == 0);
            continue;
        }
        timemory_push_region(label);
        fake_ns += strtoll(space + 1, NULL, 10);
        timemory_pop_region(label);
    }
    return unused;
}

int main(void)
{
    play(NULL);
    return 0;
}
