#include "components/heap.h"

#include <errno.h>

#include "base/merge_rule.h"
#include "components/builtin.h"
#include "settings/settings.h"

extern TIM_HIDDEN TIM_WEAK const struct tim_heap_meter tim_heap_meter;

bool tim_heap_joins_regions(void)
{
    return tim_setting_flag(TIM_SETTING_MALLOC) &&
           !(&tim_heap_meter && tim_heap_meter.is_impossible());
}

static void start(struct timemory_instance *self)
{
    self->error = &tim_heap_meter ? tim_heap_meter.start(self->state) : -ENOSYS;
}

static void finish(struct timemory_instance *self, int64_t values[TIM_HEAP_VALUES])
{
    struct tim_heap_lap *lap = self->state;
    if (lap->ledger)
        self->error = tim_heap_meter.stop(lap, values);
}

static void stop(struct timemory_instance *self)
{
    int64_t values[TIM_HEAP_VALUES] = { 0 };
    finish(self, values);
    for (int i = 0; i < TIM_HEAP_VALUES; i++)
        self->value[i].integer = values[i];
}

static void stop_without_values(struct timemory_instance *self)
{
    finish(self, (int64_t[TIM_HEAP_VALUES]){ 0 });
}

static void end_thread(const struct timemory_component *component)
{
    (void) component;
    if (&tim_heap_meter)
        tim_heap_meter.end_thread();
}

#define COUNTS_THE_HEAP(stop_hook)                                             \
    .tags = "tpls::gotcha category::external" TIM_TAG_MEMORY,                  \
    .operations = { [TIMEMORY_START] = start, [TIMEMORY_STOP] = (stop_hook) }, \
    .state_size = sizeof(struct tim_heap_lap), .destroy = stop_without_values, \
    .thread_finalize = end_thread, .start_priority = -TIM_LAYER_HEAP,          \
    .stop_priority = TIM_LAYER_HEAP

const struct timemory_component tim_component_malloc_gotcha = {
    TIM_BUILTIN(TIMEMORY_MALLOC_GOTCHA_idx),
    .name = "malloc_gotcha",
    .description = "Bytes allocated and freed",
    .flags = TIM_SUMS_UPWARDS,
    TIM_VALUES({ .quantity = TIMEMORY_QUANTITY_MEMORY }),
    COUNTS_THE_HEAP(stop_without_values),
};

const struct timemory_component tim_component_memory_allocations = {
    TIM_BUILTIN(TIMEMORY_MEMORY_ALLOCATIONS_idx),
    .name = "memory_allocations",
    .description = "Peak of the live heap, and bytes left allocated",
    TIM_VALUES([TIM_HEAP_PEAK] = { .name = "peak",
                                   .quantity = TIMEMORY_QUANTITY_MEMORY,
                                   .merge = TIMEMORY_MERGE_MAX },
               [TIM_HEAP_LEFT] = { .name = "left", .quantity = TIMEMORY_QUANTITY_MEMORY },
               [TIM_HEAP_CHANGE] = { .name = "change", .quantity = TIMEMORY_QUANTITY_MEMORY }),
    COUNTS_THE_HEAP(stop),
};
