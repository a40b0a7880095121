/* Measures roofs once the program has run, when it is known which numbers of threads need them. */
#include <stdio.h>

#include "base/log.h"
#include "cli/progress.h"
#include "cli/roofline.h"
#include "ert/ert.h"
#include "os/process.h"
#include "report/formats/readable.h"
#include "settings/settings.h"

/* Each takes seconds. Other numbers of threads get an upper bound from these. */
#define MOST_MEASUREMENTS 4

static bool ran_here(const struct tim_profile *profile)
{
    char host[TIM_HOST_NAME_SIZE];
    tim_host_name(host);
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct tim_process *process = &profile->processes.items[i];
        if (process->is_imported || (!process->outcome && strcmp(process->host, host) == 0))
            return true;
    }
    return false;
}

static bool has_roof(const struct tim_roofline *roofline, unsigned threads)
{
    for (size_t i = 0; i < roofline->roofs.count; i++)
        if (roofline->roofs.items[i].threads == threads)
            return true;
    return false;
}

/* The most threads first, then those of the longest regions; 0 if none lacks a roof. */
static unsigned choose_threads(const struct tim_roofline *roofline, unsigned processors)
{
    unsigned chosen = 0;
    double longest = 0;
    for (size_t i = 0; i < roofline->points.count; i++) {
        const struct tim_point_of_region *point = &roofline->points.items[i];
        unsigned threads = TIM_MIN(tim_roofline_threads_per_host(roofline, point), processors);
        if (roofline->roofs.count == 0 ? threads > chosen
                                       : point->seconds > longest && !has_roof(roofline, threads)) {
            chosen = threads;
            longest = point->seconds;
        }
    }
    return chosen;
}

static bool measure(tim_roofs *roofs, const struct tim_ert_request *request)
{
    if (request->is_gpu)
        tim_inform("measuring the roofs of GPU %u; --roofs takes saved ones", request->gpu.index);
    else
        tim_inform("measuring the roofs of %u thread%s; --roofs takes saved ones", request->threads,
                   tim_plural(request->threads, "s"));
    struct tim_ert_result result = { 0 };
    struct tim_roof *roof = tim_ert_measure(request, &result) ? TIM_ARRAY_APPEND(*roofs) : NULL;
    if (roof) {
        const struct tim_ert_peaks *peaks = &result.peaks;
        *roof = (struct tim_roof){ .threads = peaks->threads,
                                   .peaks = { [TIM_FP16] = peaks->flops[TIM_ERT_FP16],
                                              [TIM_FP32] = peaks->flops[TIM_ERT_FP32],
                                              [TIM_FP64] = peaks->flops[TIM_ERT_FP64] } };
        snprintf(roof->device, sizeof roof->device, "%s", peaks->device);
        snprintf(roof->name, sizeof roof->name, "%s", peaks->name);
        _Static_assert((int) TIM_LEVELS == (int) TIM_ERT_LEVELS, "both have the same levels");
        for (int level = 0; level < TIM_LEVELS; level++)
            roof->bandwidths[level] = peaks->bandwidth[level].bytes_per_second;
        roof->plain_stores = peaks->bandwidth[TIM_ERT_DRAM].by_pattern[TIM_ERT_TRIAD];
        roof->is_disturbed = tim_ert_was_disturbed(peaks);
    }
    tim_ert_result_free(&result);
    return roof != NULL;
}

bool tim_roofline_measure(struct tim_roofline *roofline, const struct tim_profile *profile,
                          double seconds)
{
    bool is_gpu = tim_roofline_is_of_gpu(roofline->type);
    if (!ran_here(profile)) {
        tim_inform("the program ran on another host, whose roofs cannot be measured from here; run "
                   "'timemory ert %s' there, and give its file to --roofs",
                   is_gpu ? "--gpu" : "--cpu");
        return false;
    }
    struct tim_ert_request request = { 0 };
    if (!(is_gpu ? tim_ert_gpu_request_from_settings : tim_ert_request_from_settings)(&request))
        return false;
    request.sweeps = false;
    request.seconds = seconds;
    request.progress = tim_show_progress;
    if (is_gpu) {
        request.gpu.index = (unsigned) tim_setting_integer(TIM_SETTING_CUPTI_DEVICE);
        return measure(&roofline->roofs, &request);
    }
    unsigned processors = tim_ert_cpu_threads(UINT16_MAX);
    for (int i = 0;
         i < MOST_MEASUREMENTS && (request.threads = choose_threads(roofline, processors)); i++)
        if (!measure(&roofline->roofs, &request))
            return false;
    return true;
}
