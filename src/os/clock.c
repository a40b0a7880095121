#include "os/clock.h"

#include <string.h>

#include "os/cpu.h"
#include "os/dying.h"
#include "os/file.h"
#include "os/fork.h"
#include "os/syscall.h"

int (*tim_clock_original)(clockid_t, struct timespec *);

int64_t tim_clock_ns(clockid_t clock)
{
    struct timespec now = { 0 };
    int (*original)(clockid_t, struct timespec *) = TIM_LOAD(tim_clock_original);
    if (TIM_UNLIKELY(original))
        original(clock, &now);
    else
        clock_gettime(clock, &now);
    return now.tv_sec * TIM_NS_PER_SECOND + now.tv_nsec;
}

bool tim_clock_kernel_uses_counter(void)
{
    const char *counter = TIM_CPU_CLOCKSOURCE;
    char current[32];
    if (!counter ||
        tim_file_read_text("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                           current, sizeof current) <= 0)
        return false;
    current[strcspn(current, "\n")] = '\0';
    return strcmp(current, counter) == 0;
}

void tim_clock_sleep(int64_t ns)
{
    struct timespec left = { ns / TIM_NS_PER_SECOND, ns % TIM_NS_PER_SECOND };
    TIM_SYSCALL(clock_nanosleep, CLOCK_MONOTONIC, 0, &left, &left);
}

const char *tim_clock_local(int64_t epoch_ns, struct tm *out)
{
    static long last_offset;
    static const char *last_zone = "UTC";

    time_t seconds = epoch_ns / TIM_NS_PER_SECOND;
    int saved_errno = errno;
    bool found = !tim_fork_is_child() && !tim_is_dying() && localtime_r(&seconds, out);
    errno = saved_errno;
    if (found) {
        TIM_STORE(last_offset, out->tm_gmtoff);
        TIM_STORE(last_zone, out->tm_zone);
        return out->tm_zone;
    }
    long offset = TIM_LOAD(last_offset);
    tim_clock_utc(epoch_ns + offset * TIM_NS_PER_SECOND, out);
    out->tm_gmtoff = offset;
    out->tm_zone = TIM_LOAD(last_zone);
    return out->tm_zone;
}
