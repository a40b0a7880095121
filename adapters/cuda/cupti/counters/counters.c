/* The component cupti_counters: the metrics that the settings name. */
#include "cuda/cupti/counters/ranges.h"

#include "common/basics.h"

static struct tim_range_user self;

static const char *prepare(struct timemory_component *component)
{
    const char *problem = tim_ranges_prepare(component);
    if (problem)
        return problem;
    const char *lists[] = { timemory_setting_get("CUPTI_METRICS"),
                            timemory_setting_get("CUPTI_EVENTS") };
    for (size_t i = 0; i < TIM_COUNT_OF(lists); i++)
        for (char name[TIM_EVENT_NAME_SIZE]; tim_next_event_name(&lists[i], name);)
            tim_gpu_values_add(&self.values, name);
    if (self.values.count == 0)
        return "TIMEMORY_CUPTI_METRICS names no metric; try dram__bytes.sum";
    return tim_ranges_join(component);
}

const struct timemory_adapted tim_adapted_cupti_counters = {
    TIM_PROFILER_COMPONENT("cupti_counters", &self, TIMEMORY_CHOSEN_VALUES | TIMEMORY_HIDE_SELF),
    prepare
};
