/* For `timemory avail -H`, which alone may initialize CUDA. */
#include "cuda/cupti/counters/device.h"
#include "cuda/cupti/counters/metrics.h"
#include "cuda/cupti/no_device.h"
#include "cuda/cupti/session.h"

TIMEMORY_VISIBLE const char *timemory_gpu_metrics(timemory_metric_visitor visit, void *context);

const char *timemory_gpu_metrics(timemory_metric_visitor visit, void *context)
{
    CUdevice device = tim_device_chosen();
    struct tim_chip chip = { 0 };
    const char *problem;
    if ((problem = tim_no_device_probe()) || (problem = tim_metrics_obstacle()) ||
        (problem = tim_device_obstacle(device, CUPTI_PROFILER_RANGE_PROFILING)) ||
        (problem = tim_device_chip(device, &chip.name)))
        return problem;
    return tim_cupti_explain("listing the metrics", tim_chip_visit_metrics(&chip, visit, context));
}
