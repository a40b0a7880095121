#include "ert/ert.h"

#include <stdlib.h>

#include "base/log.h"
#include "ert/device.h"

const char *const tim_ert_type_names[] = { "fp32", "fp64", "fp16" };
const unsigned tim_ert_type_bytes[] = { 4, 8, 2 };
const char *const tim_ert_level_names[] = { "l1", "l2", "l3", "dram" };
const char *const tim_ert_pattern_names[] = { "load", "load4", "copy",    "update",
                                              "axpy", "triad", "triad_nt" };

static void show_nothing(const char *step, size_t done, size_t total)
{
    (void) step, (void) done, (void) total;
}

bool tim_ert_measure(const struct tim_ert_request *request, struct tim_ert_result *result)
{
    struct tim_ert_request whole = *request;
    if (whole.seconds <= 0)
        whole.seconds = TIM_ERT_DEFAULT_SECONDS;
    if (!whole.progress)
        whole.progress = show_nothing;
    struct tim_ert_device *device =
        (whole.is_gpu ? tim_ert_open_gpu : tim_ert_open_cpu)(&whole, result);
    if (!device)
        return false;
    bool is_done = tim_ert_find_peaks(device, &whole, &result->peaks) &&
                   (!whole.sweeps || tim_ert_sweep(device, &whole, result));
    device->close(device);
    if (is_done && tim_ert_was_disturbed(&result->peaks))
        tim_inform("other programs held up even the best trials, so the peaks of %u thread%s may "
                   "be too low; measure again when the machine is idle",
                   result->peaks.threads, result->peaks.threads == 1 ? "" : "s");
    return is_done;
}

bool tim_ert_was_disturbed(const struct tim_ert_peaks *peaks)
{
    bool was_disturbed = false;
    for (int type = 0; type < TIM_ERT_TYPES; type++)
        was_disturbed |= peaks->flops_were_disturbed[type];
    for (int level = 0; level < TIM_ERT_LEVELS; level++)
        was_disturbed |= peaks->bandwidth[level].was_disturbed;
    return was_disturbed;
}

void tim_ert_result_free(struct tim_ert_result *result)
{
    free(result->samples);
    *result = (struct tim_ert_result){ 0 };
}
