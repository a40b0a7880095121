#include "cli/progress.h"

#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#include "os/clock.h"

#define PAUSE_NS (TIM_NS_PER_SECOND / 10)
#define BAR "########################"

void tim_show_progress(const char *step, size_t done, size_t total)
{
    static int64_t next_ns; /* 0 between steps */
    static int width;

    int64_t now = tim_clock_ns(CLOCK_MONOTONIC);
    if (done >= total) {
        if (width)
            fprintf(stderr, "\r%*s\r", width, "");
        next_ns = width = 0;
        return;
    }
    bool is_due = next_ns && now >= next_ns;
    if (is_due && isatty(STDERR_FILENO))
        width = fprintf(stderr, "\r[%-*.*s] %s, %zu of %zu", (int) sizeof BAR - 1,
                        (int) ((sizeof BAR - 1) * done / total), BAR, step, done, total) -
                1;
    if (is_due || !next_ns)
        next_ns = now + PAUSE_NS;
}
