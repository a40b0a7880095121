/* The laps of this component come from api/work.c. */
#include "base/merge_rule.h"
#include "components/builtin.h"
#include "components/registry.h"

const struct timemory_component tim_component_declared_work = {
    TIM_BUILTIN(TIM_NUMBER_DECLARED_WORK),
    .name = "declared_work",
    .description = "Operations and bytes given to timemory_declare_work",
    .tags = TIM_TAG_PROJECT TIM_TAG_ANY_OS,
    .flags = TIM_SUMS_UPWARDS,
    TIM_VALUES(
        { .name = "operations", .type = TIMEMORY_TYPE_REAL },
        { .name = "bytes", .quantity = TIMEMORY_QUANTITY_MEMORY, .type = TIMEMORY_TYPE_REAL }),
};
