/* CUPTI's activity records, each with the place of the call that caused it. CUPTI takes one pair of
 * buffer callbacks in a process, so every component that needs records is a reader here.
 *
 * Records come late and in any order: on CUPTI's thread when a buffer is full, every second, and
 * before results are read. */
#ifndef TIM_CUDA_CUPTI_RECORDS_H
#define TIM_CUDA_CUPTI_RECORDS_H

#include "cuda/cupti/session.h"

struct tim_cupti_reader {
    const struct timemory_component *component; /* as registered */
    /* Ended by CUPTI_ACTIVITY_KIND_INVALID, which is 0. */
    const CUpti_ActivityKind *kinds;
    /* Whether the function of the driver or the runtime with this name may cause such records. */
    bool (*causes)(const char *function);
    /* These four may be NULL. */
    bool (*is_wanted)(void); /* at each such call, on its thread */
    /* One call at a time, for all readers, and only with records of its kinds. It must not call
     * CUDA. */
    void (*read)(const CUpti_Activity *record);
    void (*lose)(size_t count); /* CUPTI has dropped records, of whatever kinds */
    void (*end_batch)(void);    /* before the records that it has read are gone */

    unsigned number; /* ours */
};

/* Once for each reader, and not from inside a callback. Returns NULL, or a reason that lasts.
 * While the injection is ahead the reader only waits, and a failure then becomes a notice. */
const char *tim_cupti_read(struct tim_cupti_reader *reader);
void tim_cupti_start_waiting_readers(void);

enum tim_cause {
    TIM_CAUSE_KNOWN,
    TIM_CAUSE_UNMEASURED, /* paused, switched off or not wanted: leave the record out */
    TIM_CAUSE_UNKNOWN,    /* the origin is the top of some thread's tree */
};

/* In `read` and `lose`: where the call with this correlation id was made. 0 is never known. */
enum tim_cause tim_cupti_cause(const struct tim_cupti_reader *reader, uint32_t correlation,
                               struct timemory_origin *origin);

#endif
