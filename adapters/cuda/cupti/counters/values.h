/* A component's values, each a weighted sum of CUPTI's metrics. They are chosen before the program
 * has a GPU, so a value that its chip turns out to lack is NaN. */
#ifndef TIM_CUDA_CUPTI_COUNTERS_VALUES_H
#define TIM_CUDA_CUPTI_COUNTERS_VALUES_H

#include "common/adapter.h"
#include "cuda/cupti/counters/metrics.h"

#define TIM_MOST_TERMS 128
#define TIM_ABSENT SIZE_MAX
#define TIM_DURATION "gpu__time_duration.sum"

struct tim_term {
    char *metric;
    unsigned value;
    double weight;
    bool is_optional;
    size_t place; /* among the plan's metrics, or TIM_ABSENT */
};

struct tim_gpu_values {
    const struct timemory_component *component;
    struct timemory_value described[TIM_MOST_EVENTS];
    char units[TIM_MOST_EVENTS][TIM_UNIT_SIZE];
    unsigned count;
    struct tim_term terms[TIM_MOST_TERMS];
    unsigned term_count;
    bool is_known[TIM_MOST_EVENTS]; /* on the chip */
    size_t duration;                /* the place of TIM_DURATION, if a rate or a share needs it */
};

/* A formula is a list of METRIC or METRIC*WEIGHT. After a '?' it is one that only some chips have.
 * Without a name, the value has that of its metric. False after a warning, or if it is there. */
bool tim_gpu_values_add_sum(struct tim_gpu_values *values, const char *name, const char *formula);
/* A value for a name that the user gave, or a warning. */
void tim_gpu_values_add(struct tim_gpu_values *values, const char *name);

/* Adds what the chip has to the plan's names, at most one more than its terms, and warns of the
 * rest. */
void tim_gpu_values_place(struct tim_gpu_values *values, const struct tim_chip *chip,
                          struct tim_metric_plan *plan);
/* Stores the values, and then the weight that this launch has in rates and shares. */
void tim_gpu_values_compute(const struct tim_gpu_values *values, const double *metrics,
                            union timemory_number *lap);

#endif
