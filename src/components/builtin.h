/* Shorthand for the descriptors in this folder. */
#ifndef TIM_COMPONENTS_BUILTIN_H
#define TIM_COMPONENTS_BUILTIN_H

#include <timemory/enum.h>

#include "os/compiler.h"
#include <timemory/component.h>

/* Tags, to be written one after another. The project's comes first. */
#define TIM_TAG_PROJECT "project::timemory"
#define TIM_TAG_TIMING " category::timing"
#define TIM_TAG_MEMORY " category::memory"
#define TIM_TAG_USAGE " category::resource_usage"
#define TIM_TAG_IO " category::io"
#define TIM_TAG_ANY_OS " os::agnostic"
#define TIM_TAG_UNIX " os::supports_unix"
#define TIM_TAG_LINUX " os::supports_linux"

/* Sources of readings nest like this around the recorder's clock, innermost first, so that none
 * measures the cost of a dearer one. */
enum tim_layer {
    TIM_LAYER_MONOTONIC = 1,
    TIM_LAYER_MONOTONIC_RAW,
    TIM_LAYER_MARKS,
    TIM_LAYER_HEAP,
    TIM_LAYER_THREAD_CPU,
    TIM_LAYER_PROCESS_CPU,
    TIM_LAYER_TIMES,
    TIM_LAYER_RUSAGE,
    TIM_LAYER_PROC_STATM,
    TIM_LAYER_PROC_IO,
    TIM_LAYER_PROC_NET,
};

/* The fields of a struct timemory_component that one without hooks needs, in a third of its bytes.
 * The registry makes the whole from it, so other code has to ask for that by its number. */
struct tim_plain_component {
    const char *name, *aliases, *label, *description, *tags, *enumerator_name;
    const struct timemory_value *values;
    int (*read)(int64_t *readings);
    const char *(*unavailable)(void);
    void *data;
    uint32_t flags;
    int16_t enumerator, start_priority, stop_priority;
    uint16_t value_count, reading_count;
};

#define TIM_BUILTIN(number) .size = sizeof(struct timemory_component), .enumerator = (number)

#define TIM_SOURCE(function, readings, layer)                                    \
    .read = (function), .reading_count = (readings), .start_priority = -(layer), \
    .stop_priority = (layer)

/* Each argument initializes a struct timemory_value. */
#define TIM_VALUES(...)                                       \
    .values = (const struct timemory_value[]){ __VA_ARGS__ }, \
    .value_count = TIM_COUNT_OF(((const struct timemory_value[]){ __VA_ARGS__ }))

/* The one value of most components: by how much a reading changed. */
#define TIM_CHANGE_OF(index, kind) \
    TIM_VALUES({ .quantity = TIMEMORY_QUANTITY_##kind, .reading = (index) })

#define TIM_UTILIZATION(busy, elapsed)                   \
    TIM_VALUES({ .quantity = TIMEMORY_QUANTITY_FRACTION, \
                 .rule = TIMEMORY_RULE_RATIO,            \
                 .reading = (busy),                      \
                 .per_reading = (elapsed) })

#endif
