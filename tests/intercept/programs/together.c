/* Typed wrappers and markers, for use beside the settings that intercept. */
#include <fcntl.h>
#include <time.h>
#include <timemory/gotcha.h>
#include <unistd.h>

#include "heap_work.h"

static struct timemory_gotcha typed = { .size = sizeof typed,
                                        .components = "wall_clock",
                                        .tool = "typed" };
TIMEMORY_GOTCHA_WRAP(typed, ssize_t, write, (int fd, const void *buf, size_t n), (fd, buf, n));
TIMEMORY_GOTCHA_WRAP(typed, void *, calloc, (size_t nmemb, size_t size), (nmemb, size));

static void everything(void)
{
    int fd = open("data", O_WRONLY | O_CREAT, 0600);
    timemory_gotcha_start(&typed);
    for (int i = 0; i < 7; i++)
        IN_REGION("step") {
            void *block = used(calloc(10, 100));
            CHECK(write(fd, block, 1000) == 1000);
            free(block);
        }
    timemory_gotcha_stop(&typed);
}

static int stand_still(clockid_t clock, struct timespec *now)
{
    (void) clock;
    *now = (struct timespec){ .tv_sec = 42 };
    return 0;
}

static struct timemory_gotcha frozen = { .size = sizeof frozen };
TIMEMORY_GOTCHA_REPLACE(frozen, int, clock_gettime, (clockid_t clock_id, struct timespec *tp),
                        (clock_id, tp), stand_still);

static void replaced_clock(void)
{
    timemory_gotcha_start(&frozen);
    IN_REGION("sleep") {
        struct timespec now;
        CHECK(clock_gettime(CLOCK_MONOTONIC, &now) == 0 && now.tv_sec == 42);
        usleep(20000);
    }
}

SCENARIO_MAIN(SCENARIO(everything), SCENARIO(replaced_clock))
