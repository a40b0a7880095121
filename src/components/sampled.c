/* The laps of these components come from src/sample. */
#include "base/log.h"
#include "base/merge_rule.h"
#include "components/builtin.h"
#include "components/registry.h"
#include "settings/settings.h"

static void explain_listing(const struct timemory_component *component)
{
    bool is_cpu = component->enumerator == TIM_NUMBER_SAMPLED_CPU;
    if (!tim_setting_flag(TIM_SETTING_SAMPLE_WALL) &&
        !(is_cpu && tim_setting_integer(TIM_SETTING_SAMPLE)))
        tim_warn("listing '%s' among the components measures nothing; set %s", component->name,
                 is_cpu ? "TIMEMORY_SAMPLE=1000" : "TIMEMORY_SAMPLE_WALL=on");
}

const struct timemory_component tim_component_sampled_cpu = {
    TIM_BUILTIN(TIM_NUMBER_SAMPLED_CPU),
    .name = "sampled_cpu",
    .description = "CPU time by call stack, from samples",
    .tags = TIM_TAG_PROJECT TIM_TAG_TIMING TIM_TAG_LINUX,
    .flags = TIM_SUMS_UPWARDS,
    TIM_VALUES({ .quantity = TIMEMORY_QUANTITY_TIME }),
    .global_init = explain_listing,
};

const struct timemory_component tim_component_sampled_wall = {
    TIM_BUILTIN(TIM_NUMBER_SAMPLED_WALL),
    .name = "sampled_wall",
    .description = "Elapsed time by call stack, running or blocked, from samples",
    .tags = TIM_TAG_PROJECT TIM_TAG_TIMING TIM_TAG_LINUX,
    .flags = TIM_SUMS_UPWARDS,
    TIM_VALUES({ .quantity = TIMEMORY_QUANTITY_TIME }),
    .global_init = explain_listing,
};
