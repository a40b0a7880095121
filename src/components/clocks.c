/* Elapsed time, and the processor time that the scheduler counts to the nanosecond. */
#include "components/builtin.h"
#include "os/clock.h"

/* A utilization divides one by the other, so they are read side by side. */
enum {
    BUSY,
    ELAPSED,
    CPU_READINGS
};

static int read_monotonic(int64_t *readings)
{
    *readings = tim_clock_ns(CLOCK_MONOTONIC);
    return 0;
}

static int read_monotonic_raw(int64_t *readings)
{
    *readings = tim_clock_ns(CLOCK_MONOTONIC_RAW);
    return 0;
}

static int read_process_cpu(int64_t *readings)
{
    readings[BUSY] = tim_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    return read_monotonic(&readings[ELAPSED]);
}

static int read_thread_cpu(int64_t *readings)
{
    readings[BUSY] = tim_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    return read_monotonic(&readings[ELAPSED]);
}

#define FROM_PROCESS_CPU TIM_SOURCE(read_process_cpu, CPU_READINGS, TIM_LAYER_PROCESS_CPU)
#define FROM_THREAD_CPU TIM_SOURCE(read_thread_cpu, CPU_READINGS, TIM_LAYER_THREAD_CPU)

const struct tim_plain_component tim_component_wall_clock = {
    .enumerator = TIMEMORY_WALL_CLOCK_idx,
    .name = "wall_clock",
    .aliases = "real_clock virtual_clock",
    .label = "wall",
    .description = "Elapsed real time",
    .tags = TIM_TAG_PROJECT TIM_TAG_TIMING TIM_TAG_ANY_OS,
    .flags = TIMEMORY_WRITE_FLAMEGRAPH,
    TIM_VALUES({ .quantity = TIMEMORY_QUANTITY_TIME, .rule = TIMEMORY_RULE_ELAPSED }),
};

const struct tim_plain_component tim_component_monotonic_clock = {
    .enumerator = TIMEMORY_MONOTONIC_CLOCK_idx,
    .name = "monotonic_clock",
    .description = "Elapsed time by the monotonic clock",
    .tags = TIM_TAG_PROJECT TIM_TAG_TIMING TIM_TAG_UNIX,
    .flags = TIMEMORY_WRITE_FLAMEGRAPH,
    TIM_CHANGE_OF(0, TIME),
    TIM_SOURCE(read_monotonic, 1, TIM_LAYER_MONOTONIC),
};

const struct tim_plain_component tim_component_monotonic_raw_clock = {
    .enumerator = TIMEMORY_MONOTONIC_RAW_CLOCK_idx,
    .name = "monotonic_raw_clock",
    .description = "Elapsed time without frequency corrections",
    .tags = TIM_TAG_PROJECT TIM_TAG_TIMING TIM_TAG_UNIX,
    .flags = TIMEMORY_WRITE_FLAMEGRAPH,
    TIM_CHANGE_OF(0, TIME),
    TIM_SOURCE(read_monotonic_raw, 1, TIM_LAYER_MONOTONIC_RAW),
};

const struct tim_plain_component tim_component_process_cpu_clock = {
    .enumerator = TIMEMORY_PROCESS_CPU_CLOCK_idx,
    .name = "process_cpu_clock",
    .aliases = "cpu_process_clock",
    .label = "process_cpu",
    .description = "CPU time of the process",
    .tags = TIM_TAG_PROJECT TIM_TAG_TIMING TIM_TAG_UNIX,
    .flags = TIMEMORY_WRITE_FLAMEGRAPH,
    TIM_CHANGE_OF(BUSY, TIME),
    FROM_PROCESS_CPU,
};

const struct tim_plain_component tim_component_process_cpu_util = {
    .enumerator = TIMEMORY_PROCESS_CPU_UTIL_idx,
    .name = "process_cpu_util",
    .aliases = "process_cpu_utilization cpu_process_util cpu_process_utilization",
    .label = "proc_cpu_util",
    .description = "CPU time of the process as a share of elapsed time",
    .tags = TIM_TAG_PROJECT TIM_TAG_TIMING TIM_TAG_UNIX,
    TIM_UTILIZATION(BUSY, ELAPSED),
    FROM_PROCESS_CPU,
};

const struct tim_plain_component tim_component_thread_cpu_clock = {
    .enumerator = TIMEMORY_THREAD_CPU_CLOCK_idx,
    .name = "thread_cpu_clock",
    .aliases = "cpu_thread_clock",
    .label = "thread_cpu",
    .description = "CPU time of the thread",
    .tags = TIM_TAG_PROJECT TIM_TAG_TIMING TIM_TAG_UNIX,
    .flags = TIMEMORY_WRITE_FLAMEGRAPH | TIMEMORY_KEEP_THREADS_APART,
    TIM_CHANGE_OF(BUSY, TIME),
    FROM_THREAD_CPU,
};

const struct tim_plain_component tim_component_thread_cpu_util = {
    .enumerator = TIMEMORY_THREAD_CPU_UTIL_idx,
    .name = "thread_cpu_util",
    .aliases = "thread_cpu_utilization cpu_thread_util cpu_thread_utilization",
    .description = "CPU time of the thread as a share of elapsed time",
    .tags = TIM_TAG_PROJECT TIM_TAG_TIMING TIM_TAG_UNIX,
    .flags = TIMEMORY_KEEP_THREADS_APART,
    TIM_UTILIZATION(BUSY, ELAPSED),
    FROM_THREAD_CPU,
};
