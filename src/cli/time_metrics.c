#include "cli/time_metrics.h"

#define VALUE(kind, index)                                                \
    {                                                                     \
        .quantity = TIMEMORY_QUANTITY_##kind, .reading = TIM_TIME_##index \
    }
#define COUNT(index)                \
    {                               \
        .reading = TIM_TIME_##index \
    }
#define RATIO(kind, index)                                                 \
    {                                                                      \
        .quantity = TIMEMORY_QUANTITY_##kind, .rule = TIMEMORY_RULE_RATIO, \
        .reading = TIM_TIME_##index                                        \
    }
#define TRAFFIC(index)                        \
    {                                         \
        .reading = TIM_TIME_NETWORK + (index) \
    }
#define TRAFFIC_BYTES(index)                                                   \
    {                                                                          \
        .unit = "KB", .unit_size = 1000, .reading = TIM_TIME_NETWORK + (index) \
    }

const struct tim_time_metric tim_time_metrics[] = {
    { "wall_clock", "wall", .value = VALUE(TIME, WALL) },
    { "user_clock", "user", .value = VALUE(TIME, USER) },
    { "system_clock", "sys", .value = VALUE(TIME, SYSTEM) },
    { "cpu_clock", "cpu", .value = VALUE(TIME, CPU) },
    { "cpu_util", "cpu_util", .value = RATIO(FRACTION, CPU) },
    { "peak_rss", "peak_rss", .value = VALUE(MEMORY, PEAK_RSS) },
    { "page_rss", "page_rss", .value = VALUE(MEMORY, PAGE_RSS) },
    { "virtual_memory", "virtual_memory", .value = VALUE(MEMORY, VIRTUAL_MEMORY) },
    { "num_major_page_faults", "major_page_flts", .value = COUNT(MAJOR_FAULTS) },
    { "num_minor_page_faults", "minor_page_flts", .value = COUNT(MINOR_FAULTS) },
    { "priority_context_switch", "prio_cxt_swch", .value = COUNT(PRIORITY_SWITCHES) },
    { "voluntary_context_switch", "vol_cxt_swch", .value = COUNT(VOLUNTARY_SWITCHES) },
    { "read_char", "char_read", VALUE(MEMORY, READ_CHAR), .is_pair = true },
    { .value = RATIO(MEMORY_RATE, READ_CHAR) },
    { "read_bytes", "bytes_read", VALUE(MEMORY, READ_BYTES), .is_pair = true },
    { .value = RATIO(MEMORY_RATE, READ_BYTES) },
    { "written_char", "char_written", .value = VALUE(MEMORY, WRITTEN_CHAR) },
    { .value = RATIO(MEMORY_RATE, WRITTEN_CHAR) },
    { "written_bytes", "bytes_written", .value = VALUE(MEMORY, WRITTEN_BYTES) },
    { .value = RATIO(MEMORY_RATE, WRITTEN_BYTES) },
    { "network_stats", "network_receive_bytes", .value = TRAFFIC_BYTES(0) },
    { NULL, "network_receive_packets", .value = TRAFFIC(1) },
    { NULL, "network_receive_errors", .value = TRAFFIC(2) },
    { NULL, "network_receive_dropped", .value = TRAFFIC(3) },
    { NULL, "network_transmit_bytes", .value = TRAFFIC_BYTES(4) },
    { NULL, "network_transmit_packets", .value = TRAFFIC(5) },
    { NULL, "network_transmit_errors", .value = TRAFFIC(6) },
    { NULL, "network_transmit_dropped", .value = TRAFFIC(7) },
    { "tree_peak_rss", "tree_peak_rss", .value = VALUE(MEMORY, TREE_PEAK_RSS) },
    { "tree_rss", .value = VALUE(MEMORY, TREE_RSS) },
    { "tree_cpu_clock", .value = VALUE(TIME, TREE_CPU) },
};

const struct tim_time_metric *const tim_time_metrics_end =
    tim_time_metrics + TIM_COUNT_OF(tim_time_metrics);

struct tim_time_shown tim_time_shown_of(const struct tim_time_metric *metric,
                                        const struct tim_time_sample *sample)
{
    const struct timemory_value *value = &metric->value;
    struct tim_time_shown shown = { .number = (double) sample->of[value->reading] };
    tim_display_of(value, &shown.display);
    if (value->rule == TIMEMORY_RULE_RATIO)
        shown.number /= (double) TIM_MAX(sample->of[TIM_TIME_WALL], 1);
    shown.number /= shown.display.unit_size;
    shown.is_count = !shown.display.unit[0];
    shown.is_percentage = value->quantity == TIMEMORY_QUANTITY_FRACTION;
    return shown;
}

bool tim_time_is_known(const struct tim_time_metric *metric, const struct tim_time_sample *sample)
{
    return sample->of[metric->value.reading] >= 0;
}

struct tim_time_shown tim_time_shown_of_event(const struct tim_event_total *event)
{
    struct tim_time_metric metric = { .value.quantity = event->is_time ? TIMEMORY_QUANTITY_TIME
                                                                       : TIMEMORY_QUANTITY_PLAIN };
    return tim_time_shown_of(&metric, &(struct tim_time_sample){ .of = { event->amount } });
}
