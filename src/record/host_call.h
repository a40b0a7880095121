/* What a component's hook must leave as it found it. */
#ifndef TIM_RECORD_HOST_CALL_H
#define TIM_RECORD_HOST_CALL_H

#include <errno.h>

#include "os/cpu.h"
#include "record/thread.h"

struct tim_host_call {
    int error;
    uint32_t floats;
    uint64_t skipped;
};

static inline struct tim_host_call tim_host_call_begin(void)
{
    return (struct tim_host_call){ errno, tim_cpu_mask_float_traps(), tim_skipped_regions() };
}

/* A dropped push waits for the next pop. One hook may push and a later one pop, and then the pop in
 * between is the program's own. */
static inline void tim_host_call_end(struct tim_host_call call)
{
    if (tim_local.self->state == TIM_STATE_BUSY && tim_skipped_regions() != call.skipped)
        tim_cpu_add(&tim_local.skipped_pushes, call.skipped - tim_skipped_regions());
    tim_cpu_restore_float_state(call.floats);
    errno = call.error;
}

#endif
