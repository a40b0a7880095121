/* The sweep of 3.3: every working set with every number of operations for each element. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/log.h"
#include "ert/device.h"
#include "os/clock.h"

#define BATCH_NS 200000
/* However short the search for peaks is, small working sets get through. */
#define LEAST_SECONDS 1.5
/* However many shapes there are, the sweep takes at most this many times as long as for one. */
#define MOST_STRETCH 4

struct sweep {
    struct tim_ert_sample *points;
    size_t count;
};

/* Each point is there once for each, in their order. */
static unsigned count_shapes(const struct tim_ert_device *device)
{
    return device->has_shapes ? device->variants : 1;
}

static void list_points(const struct tim_ert_device *device, const struct tim_ert_request *request,
                        struct sweep *sweep)
{
    uint64_t least =
        request->least_bytes ? request->least_bytes / device->workers : device->sweep_start;
    least = TIM_ROUND_UP(TIM_MAX(least, 1), device->granule);
    uint64_t most = TIM_MIN(TIM_MAX(device->sweep_bytes, least), device->capacity);
    sweep->count = 0;
    for (uint64_t bytes = least; bytes <= most; bytes *= 2) {
        for (int type = 0; type < device->types; type++) {
            for (unsigned ops = 1; ops <= TIM_ERT_MOST_OPS; ops *= 2) {
                if (request->skips_type[type] || request->skipped_ops & ops)
                    continue;
                for (unsigned i = 0; sweep->points && i < count_shapes(device); i++)
                    sweep->points[sweep->count + i] = (struct tim_ert_sample){
                        .type = type, .ops = ops, .working_set = bytes * device->workers
                    };
                sweep->count += count_shapes(device);
            }
        }
    }
}

static bool measure_point(struct tim_ert_device *device, struct tim_ert_sample *point,
                          unsigned variant)
{
    struct tim_ert_job job = { .ops = point->ops,
                               .type = point->type,
                               .variant = variant,
                               .bytes = point->working_set / device->workers };
    struct tim_ert_trial trial;
    if (!tim_ert_calibrate(device, &job, TIM_MAX(device->batch_ns / 4, BATCH_NS), &trial))
        return false;
    point->working_set = trial.working_set;
    point->passes = trial.passes / device->workers;
    point->total_bytes = trial.bytes;
    point->total_ops = trial.ops;
    point->ns = trial.ns;
    point->shape = trial.shape;
    return true;
}

bool tim_ert_sweep(struct tim_ert_device *device, const struct tim_ert_request *request,
                   struct tim_ert_result *result)
{
    struct sweep sweep = { 0 };
    list_points(device, request, &sweep);
    if (!sweep.count) {
        tim_inform("the sweep is empty: its limits leave no working set or number of operations");
        return true;
    }
    struct tim_ert_sample *samples =
        realloc(result->samples, (result->sample_count + sweep.count) * sizeof *samples);
    if (!samples) {
        tim_inform("there is no memory for the sweep");
        return false;
    }
    result->samples = samples;
    sweep.points = samples + result->sample_count;
    list_points(device, request, &sweep);

    double seconds =
        TIM_MAX(request->seconds / 2, LEAST_SECONDS) * TIM_MIN(count_shapes(device), MOST_STRETCH);
    int64_t deadline = tim_clock_ns(CLOCK_MONOTONIC) + (int64_t) (seconds * 1e9);
    size_t done = 0;
    bool is_right = true;
    while (is_right && done < sweep.count && tim_clock_ns(CLOCK_MONOTONIC) < deadline) {
        request->progress("sweep", done, sweep.count);
        is_right = measure_point(device, &sweep.points[done], done % count_shapes(device));
        done += is_right;
    }
    request->progress("sweep", sweep.count, sweep.count);
    if (is_right && done < sweep.count)
        tim_inform("the sweep ran out of time at a working set of %" PRIu64
                   " bytes, which does not affect the peaks; --time gives it longer",
                   sweep.points[done].working_set);
    result->sample_count += done;
    return is_right;
}
