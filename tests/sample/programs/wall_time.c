/* Where elapsed time goes. */
#include <poll.h>

#include "burning.h"

#define TIMED(name, call)                                \
    do {                                                 \
        double start = seconds_on(CLOCK_MONOTONIC);      \
        timemory_push_region(name);                      \
        call;                                            \
        timemory_pop_region(name);                       \
        tell(name, seconds_on(CLOCK_MONOTONIC) - start); \
    } while (0)

static FRAME void in_poll(int ms)
{
    CHECK(poll(NULL, 0, ms) == 0);
}

static FRAME void *for_ever(void *region)
{
    if (region)
        timemory_push_region(region);
    pause();
    CHECK(false);
    return NULL;
}

static FRAME void *waiting_worker(void *unused)
{
    TIMED("worker", in_poll(300));
    return unused;
}

static void mixed(void)
{
    double began = seconds_on(CLOCK_MONOTONIC);
    pthread_detach(start_thread(for_ever, "stuck"));
    TIMED("busy", burn(0.3));
    TIMED("idle", in_poll(300));
    TIMED("joining", join(start_thread(waiting_worker, NULL)));
    tell("stuck", seconds_on(CLOCK_MONOTONIC) - began);
}

static void killed(void)
{
    pthread_detach(start_thread(for_ever, "stuck"));
    in_poll(300);
    raise(SIGKILL);
}

static void switched_on(void)
{
    laps("first", 1);
    pthread_detach(start_thread(for_ever, NULL));
    in_poll(100);
    CHECK(timemory_setting_set("SAMPLE_WALL", "on") == 0);
    TIMED("on", in_poll(300));
    timemory_pause();
    in_poll(100);
    timemory_resume();
    CHECK(timemory_setting_set("SAMPLE_WALL", "off") == 0);
    in_poll(100);
}

static void forked(void)
{
    timemory_push_region("outer");
    pid_t child = fork();
    if (child == 0) {
        TIMED("child", in_poll(300));
        exit(0);
    }
    wait_for(child);
    timemory_pop_region("outer");
}

static void main_ends_first(void)
{
    printf("flushed 1\n");
    pthread_detach(start_thread(waiting_worker, NULL));
    pthread_exit(NULL);
}

/* The helpers must hold no copy of a descriptor. */
static void closes_a_pipe(void)
{
    int ends[2];
    laps("first", 1);
    CHECK(pipe(ends) == 0 && timemory_setting_set("SAMPLE_WALL", "on") == 0);
    in_poll(50);
    close(ends[1]);
    CHECK(poll(&(struct pollfd){ .fd = ends[0] }, 1, 20000) == 1);
}

SCENARIO_MAIN(SCENARIO(mixed), SCENARIO(killed), SCENARIO(switched_on), SCENARIO(forked),
              SCENARIO(main_ends_first), SCENARIO(closes_a_pipe))
