/* CUPTI's catalogue of metrics, and its plans for collecting them. None of this needs a driver. */
#ifndef TIM_CUDA_CUPTI_COUNTERS_METRICS_H
#define TIM_CUDA_CUPTI_COUNTERS_METRICS_H

#include <cupti_profiler_host.h>

#include "common/adapter.h"
#include "counters/event_list.h"

#define TIM_UNIT_SIZE 48

/* CUPTI checks the size that each call's parameters begin with. */
#define TIM_PARAMETERS(type, ...) ((type){ .structSize = type##_STRUCT_SIZE, __VA_ARGS__ })

/* Comes first. NULL, or why there is no catalogue. */
const char *tim_metrics_obstacle(void);

struct tim_chip {
    const char *name;
    const uint8_t *availability; /* which counters this machine allows; may be NULL */
};

/* Whether any chip has the metric. A name without a suffix gets the usual one, such as ".sum". */
bool tim_metric_look_up(char name[TIM_EVENT_NAME_SIZE], char unit[TIM_UNIT_SIZE]);
bool tim_chip_has_metric(const struct tim_chip *chip, const char *name);
CUptiResult tim_chip_visit_metrics(const struct tim_chip *chip, timemory_metric_visitor visit,
                                   void *context);

struct tim_metric_plan {
    const char **names;
    size_t count;
    CUpti_Profiler_Host_Object *host;
    uint8_t *image;
    size_t image_size;
};

CUptiResult tim_metric_plan_open(struct tim_metric_plan *plan, const struct tim_chip *chip);
/* Once it has its names, which the chip must have. */
CUptiResult tim_metric_plan_make(struct tim_metric_plan *plan);
/* Stores a number for each name. */
CUptiResult tim_metric_plan_evaluate(const struct tim_metric_plan *plan, const uint8_t *data,
                                     size_t size, size_t range, double *numbers);
void tim_metric_plan_free(struct tim_metric_plan *plan);

#endif
