/* One thread's part of a job: its data, its passes, and the proof that they were made. */
#ifndef TIM_ERT_WORK_H
#define TIM_ERT_WORK_H

#include "ert/kernel.h"

struct tim_ert_work {
    const struct tim_ert_kernel *kernel;
    struct tim_ert_job job;
    void *data;
    size_t array_bytes;
    uint64_t working_set, bytes_per_pass, ops_per_pass;
    uint64_t most_passes; /* beyond these, a float could no longer count them */
    uint64_t passes, sum;
};

/* Fills `data`, which is aligned to a cache line and has job->bytes. */
void tim_ert_work_begin(struct tim_ert_work *work, const struct tim_ert_kernel *kernel,
                        const struct tim_ert_job *job, void *data);
void tim_ert_work_run(struct tim_ert_work *work, uint64_t passes);
/* Whether every element has had every pass. */
bool tim_ert_work_is_right(const struct tim_ert_work *work);

#endif
