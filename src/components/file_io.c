/* The laps of this component come from intercept/io.c. */
#include "base/log.h"
#include "base/merge_rule.h"
#include "components/builtin.h"
#include "components/registry.h"
#include "settings/settings.h"

static void explain_listing(const struct timemory_component *component)
{
    if (!tim_setting_flag(TIM_SETTING_IO))
        tim_warn("listing '%s' among the components measures nothing; set TIMEMORY_IO=on",
                 component->name);
}

const struct timemory_component tim_component_file_io = {
    TIM_BUILTIN(TIM_NUMBER_FILE_IO),
    .name = "file_io",
    .description = "Bytes and time of I/O calls, by function and file",
    .tags = TIM_TAG_PROJECT TIM_TAG_IO TIM_TAG_LINUX,
    .flags = TIM_SUMS_UPWARDS,
    TIM_VALUES({ .name = "bytes", .quantity = TIMEMORY_QUANTITY_MEMORY },
               { .name = "time", .quantity = TIMEMORY_QUANTITY_TIME }),
    .global_init = explain_listing,
};
