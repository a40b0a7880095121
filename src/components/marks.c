/* That a region was entered, and when. */
#include "components/builtin.h"
#include "os/clock.h"

#define SUM_ALONE \
    (TIMEMORY_HIDE_UNITS | TIMEMORY_HIDE_MEAN | TIMEMORY_HIDE_STATISTICS | TIMEMORY_HIDE_SELF)

static int read_one(int64_t *readings)
{
    *readings = 1;
    return 0;
}

static int read_calendar(int64_t *readings)
{
    *readings = tim_clock_ns(CLOCK_REALTIME);
    return 0;
}

const struct tim_plain_component tim_component_trip_count = {
    .enumerator = TIMEMORY_TRIP_COUNT_idx,
    .name = "trip_count",
    .description = "Number of times entered",
    .tags = TIM_TAG_PROJECT TIM_TAG_ANY_OS,
    .flags = SUM_ALONE | TIMEMORY_JSON_NO_ACCUM,
    TIM_VALUES({ .rule = TIMEMORY_RULE_AT_START }),
    TIM_SOURCE(read_one, 1, TIM_LAYER_MARKS),
};

const struct tim_plain_component tim_component_timestamp = {
    .enumerator = TIMEMORY_TIMESTAMP_idx,
    .name = "timestamp",
    .description = "Date and time of each start",
    .flags = SUM_ALONE | TIMEMORY_HIDE_COUNT | TIMEMORY_ROW_PER_LAP,
    TIM_VALUES({ .quantity = TIMEMORY_QUANTITY_INSTANT, .rule = TIMEMORY_RULE_AT_START }),
    TIM_SOURCE(read_calendar, 1, TIM_LAYER_MARKS),
};
