/* How many passes make a batch. */
#include "ert/device.h"

#define MOST_GROWTH 64

bool tim_ert_calibrate(struct tim_ert_device *device, struct tim_ert_job *job, int64_t ns,
                       struct tim_ert_trial *last)
{
    struct tim_ert_job batch = *job;
    batch.duration_ns = 0;
    /* One trial that was interrupted would leave the batch far too short. */
    batch.trials = 2;
    for (batch.passes = 1;;) {
        if (!device->run(device, &batch, last))
            return false;
        bool was_cut = last->passes < batch.passes * device->workers;
        if (was_cut || last->ns >= ns / 2)
            break;
        batch.passes *= TIM_MIN((uint64_t) (ns / last->ns), MOST_GROWTH);
    }
    job->passes = batch.passes;
    return true;
}
