/* times(): processor time of the process and the children that it has waited for, in ticks. */
#include <sys/times.h>
#include <unistd.h>

#include "components/builtin.h"
#include "os/clock.h"

enum {
    USER,
    SYSTEM,
    BUSY,
    ELAPSED,
    READINGS
};

static int read_times(int64_t *readings)
{
    static int64_t known_tick_ns;

    int64_t tick_ns = TIM_LOAD(known_tick_ns);
    if (!tick_ns)
        TIM_STORE(known_tick_ns, tick_ns = TIM_NS_PER_SECOND / sysconf(_SC_CLK_TCK));
    struct tms ticks = { 0 };
    times(&ticks);
    readings[ELAPSED] = tim_clock_ns(CLOCK_MONOTONIC);
    readings[USER] = (ticks.tms_utime + ticks.tms_cutime) * tick_ns;
    readings[SYSTEM] = (ticks.tms_stime + ticks.tms_cstime) * tick_ns;
    readings[BUSY] = readings[USER] + readings[SYSTEM];
    return 0;
}

#define FROM_TIMES TIM_SOURCE(read_times, READINGS, TIM_LAYER_TIMES)

const struct tim_plain_component tim_component_user_clock = {
    .enumerator = TIMEMORY_USER_CLOCK_idx,
    .name = "user_clock",
    .label = "user",
    .description = "User-mode CPU time of the process and its children",
    .tags = TIM_TAG_PROJECT TIM_TAG_TIMING TIM_TAG_UNIX,
    .flags = TIMEMORY_WRITE_FLAMEGRAPH,
    TIM_CHANGE_OF(USER, TIME),
    FROM_TIMES,
};

const struct tim_plain_component tim_component_system_clock = {
    .enumerator = TIMEMORY_SYS_CLOCK_idx,
    .name = "system_clock",
    .aliases = "sys_clock",
    .label = "sys",
    .description = "Kernel-mode CPU time of the process and its children",
    .tags = TIM_TAG_PROJECT TIM_TAG_TIMING TIM_TAG_UNIX,
    .enumerator_name = "SYS_CLOCK",
    .flags = TIMEMORY_WRITE_FLAMEGRAPH,
    TIM_CHANGE_OF(SYSTEM, TIME),
    FROM_TIMES,
};

const struct tim_plain_component tim_component_cpu_clock = {
    .enumerator = TIMEMORY_CPU_CLOCK_idx,
    .name = "cpu_clock",
    .label = "cpu",
    .description = "CPU time of the process and its children",
    .tags = TIM_TAG_PROJECT TIM_TAG_TIMING TIM_TAG_UNIX,
    .flags = TIMEMORY_WRITE_FLAMEGRAPH,
    TIM_CHANGE_OF(BUSY, TIME),
    FROM_TIMES,
};

const struct tim_plain_component tim_component_cpu_util = {
    .enumerator = TIMEMORY_CPU_UTIL_idx,
    .name = "cpu_util",
    .aliases = "cpu_utilization",
    .description = "CPU time of the process and its children as a share of elapsed time",
    .tags = TIM_TAG_PROJECT TIM_TAG_TIMING TIM_TAG_UNIX,
    TIM_UTILIZATION(BUSY, ELAPSED),
    FROM_TIMES,
};
