/* getrusage(): what the calling thread has used. Only the peak of memory is the process's. */
#include <errno.h>
#include <sys/resource.h>

#include "components/builtin.h"
#include "os/clock.h"

enum {
    USER,
    KERNEL,
    PEAK,
    MINOR_FAULTS,
    MAJOR_FAULTS,
    BLOCKS_IN,
    BLOCKS_OUT,
    WAITS,
    PREEMPTIONS,
    READINGS
};

static int64_t nanoseconds(struct timeval time)
{
    return time.tv_sec * TIM_NS_PER_SECOND + time.tv_usec * INT64_C(1000);
}

static int read_rusage(int64_t *readings)
{
    struct rusage usage;
    if (getrusage(RUSAGE_THREAD, &usage) != 0)
        return -errno;
    readings[USER] = nanoseconds(usage.ru_utime);
    readings[KERNEL] = nanoseconds(usage.ru_stime);
    readings[PEAK] = usage.ru_maxrss * INT64_C(1024);
    readings[MINOR_FAULTS] = usage.ru_minflt;
    readings[MAJOR_FAULTS] = usage.ru_majflt;
    readings[BLOCKS_IN] = usage.ru_inblock;
    readings[BLOCKS_OUT] = usage.ru_oublock;
    readings[WAITS] = usage.ru_nvcsw;
    readings[PREEMPTIONS] = usage.ru_nivcsw;
    return 0;
}

#define FROM_RUSAGE TIM_SOURCE(read_rusage, READINGS, TIM_LAYER_RUSAGE)

const struct tim_plain_component tim_component_user_mode_time = {
    .enumerator = TIMEMORY_USER_MODE_TIME_idx,
    .name = "user_mode_time",
    .label = "user_mode",
    .description = "User-mode CPU time of the thread",
    .tags = TIM_TAG_PROJECT TIM_TAG_TIMING TIM_TAG_UNIX,
    TIM_CHANGE_OF(USER, TIME),
    FROM_RUSAGE,
};

const struct tim_plain_component tim_component_kernel_mode_time = {
    .enumerator = TIMEMORY_KERNEL_MODE_TIME_idx,
    .name = "kernel_mode_time",
    .label = "kernel_mode",
    .description = "Kernel-mode CPU time of the thread",
    .tags = TIM_TAG_PROJECT TIM_TAG_TIMING TIM_TAG_UNIX,
    TIM_CHANGE_OF(KERNEL, TIME),
    FROM_RUSAGE,
};

const struct tim_plain_component tim_component_peak_rss = {
    .enumerator = TIMEMORY_PEAK_RSS_idx,
    .name = "peak_rss",
    .description = "Growth of peak resident memory",
    .tags = TIM_TAG_PROJECT TIM_TAG_MEMORY TIM_TAG_USAGE TIM_TAG_UNIX,
    TIM_CHANGE_OF(PEAK, MEMORY),
    FROM_RUSAGE,
};

const struct tim_plain_component tim_component_current_peak_rss = {
    .enumerator = TIMEMORY_CURRENT_PEAK_RSS_idx,
    .name = "current_peak_rss",
    .description = "Peak resident memory so far, at the start and at the stop",
    .tags = TIM_TAG_PROJECT TIM_TAG_MEMORY TIM_TAG_USAGE TIM_TAG_UNIX,
    .flags = TIMEMORY_HIDE_SUM | TIMEMORY_JSON_PAIR,
    TIM_VALUES({ .name = "start peak rss",
                 .quantity = TIMEMORY_QUANTITY_MEMORY,
                 .rule = TIMEMORY_RULE_AT_START,
                 .reading = PEAK },
               { .name = " stop peak rss",
                 .quantity = TIMEMORY_QUANTITY_MEMORY,
                 .rule = TIMEMORY_RULE_AT_STOP,
                 .reading = PEAK }),
    FROM_RUSAGE,
};

const struct tim_plain_component tim_component_num_minor_page_faults = {
    .enumerator = TIMEMORY_NUM_MINOR_PAGE_FAULTS_idx,
    .name = "num_minor_page_faults",
    .aliases = "minor_page_faults",
    .label = "minor_page_flts",
    .description = "Page faults served without I/O",
    .tags = TIM_TAG_PROJECT TIM_TAG_USAGE TIM_TAG_UNIX,
    .flags = TIMEMORY_HIDE_UNITS,
    TIM_CHANGE_OF(MINOR_FAULTS, PLAIN),
    FROM_RUSAGE,
};

const struct tim_plain_component tim_component_num_major_page_faults = {
    .enumerator = TIMEMORY_NUM_MAJOR_PAGE_FAULTS_idx,
    .name = "num_major_page_faults",
    .aliases = "major_page_faults",
    .label = "major_page_flts",
    .description = "Page faults that needed I/O",
    .flags = TIMEMORY_HIDE_UNITS,
    TIM_CHANGE_OF(MAJOR_FAULTS, PLAIN),
    FROM_RUSAGE,
};

const struct tim_plain_component tim_component_num_io_in = {
    .enumerator = TIMEMORY_NUM_IO_IN_idx,
    .name = "num_io_in",
    .label = "io_in",
    .description = "Blocks of 512 bytes read from storage",
    .tags = TIM_TAG_PROJECT TIM_TAG_IO TIM_TAG_USAGE TIM_TAG_UNIX,
    .flags = TIMEMORY_HIDE_UNITS,
    TIM_CHANGE_OF(BLOCKS_IN, PLAIN),
    FROM_RUSAGE,
};

const struct tim_plain_component tim_component_num_io_out = {
    .enumerator = TIMEMORY_NUM_IO_OUT_idx,
    .name = "num_io_out",
    .label = "io_out",
    .description = "Blocks of 512 bytes written to storage",
    .tags = TIM_TAG_PROJECT TIM_TAG_IO TIM_TAG_USAGE TIM_TAG_UNIX,
    .flags = TIMEMORY_HIDE_UNITS,
    TIM_CHANGE_OF(BLOCKS_OUT, PLAIN),
    FROM_RUSAGE,
};

const struct tim_plain_component tim_component_voluntary_context_switch = {
    .enumerator = TIMEMORY_VOLUNTARY_CONTEXT_SWITCH_idx,
    .name = "voluntary_context_switch",
    .aliases = "vol_ctx_switch",
    .label = "vol_cxt_swch",
    .description = "Times the thread gave up the CPU to wait",
    .tags = TIM_TAG_PROJECT TIM_TAG_USAGE TIM_TAG_UNIX,
    .flags = TIMEMORY_HIDE_UNITS,
    TIM_CHANGE_OF(WAITS, PLAIN),
    FROM_RUSAGE,
};

const struct tim_plain_component tim_component_priority_context_switch = {
    .enumerator = TIMEMORY_PRIORITY_CONTEXT_SWITCH_idx,
    .name = "priority_context_switch",
    .aliases = "prio_ctx_switch",
    .label = "prio_cxt_swch",
    .description = "Times the thread was preempted",
    .tags = TIM_TAG_PROJECT TIM_TAG_USAGE TIM_TAG_UNIX,
    .flags = TIMEMORY_HIDE_UNITS,
    TIM_CHANGE_OF(PREEMPTIONS, PLAIN),
    FROM_RUSAGE,
};
