/* The activity records that the simulated GPU's work and calls leave. */
#include <stdlib.h>

#include "calls.h"
#include "cupti_records.h"

#define OF_WORK                                                                                    \
    .start = work->start + offset, .end = work->end + offset, .deviceId = (uint32_t) work->device, \
    .contextId = work->context_id, .streamId = work->stream_id,                                    \
    .correlationId = sim_cupti_id(work->correlation), .graphId = work->graph_id,                   \
    .graphNodeId = work->graph_node

static void see_work(const struct sim_work *work)
{
    static const uint8_t directions[2][2] = {
        { CUPTI_ACTIVITY_MEMCPY_KIND_HTOH, CUPTI_ACTIVITY_MEMCPY_KIND_HTOD },
        { CUPTI_ACTIVITY_MEMCPY_KIND_DTOH, CUPTI_ACTIVITY_MEMCPY_KIND_DTOD },
    };

    uint64_t offset = sim_clock_offset();
    bool is_rare = getenv("SIM_CUPTI_RARE");
    union sim_record record;
    if (work->kind == SIM_KERNEL)
        record.kernel = (CUpti_ActivityKernel10){ sim_records_want(CUPTI_ACTIVITY_KIND_KERNEL)
                                                      ? CUPTI_ACTIVITY_KIND_KERNEL
                                                      : CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                                  OF_WORK, .name = work->name };
    else if (work->kind == SIM_COPY && work->is_from_device && work->is_to_device && is_rare)
        record.peer = (CUpti_ActivityMemcpyPtoP4){ CUPTI_ACTIVITY_KIND_MEMCPY2,
                                                   CUPTI_ACTIVITY_MEMCPY_KIND_PTOP, OF_WORK,
                                                   .bytes = work->bytes };
    else if (work->kind == SIM_COPY)
        record.copy = (CUpti_ActivityMemcpy6){ CUPTI_ACTIVITY_KIND_MEMCPY,
                                               directions[work->is_from_device][work->is_to_device],
                                               OF_WORK, .bytes = work->bytes };
    else
        record.set =
            (CUpti_ActivityMemset4){ CUPTI_ACTIVITY_KIND_MEMSET, OF_WORK, .bytes = work->bytes };
    sim_records_add(&record, work);
    if (work->kind == SIM_KERNEL && is_rare)
        sim_records_add(
            &(union sim_record){ .overhead = { CUPTI_ACTIVITY_KIND_OVERHEAD, .start = offset,
                                               .end = offset + 1000 } },
            NULL);
}

/* The program's own calls leave records, but not the runtime's calls of the driver. */
static void see_call(struct sim_call *call)
{
    static __thread const struct sim_call *outermost;
    static __thread uint64_t start;

    if (!outermost && !call->has_returned) {
        outermost = call;
        start = sim_now() + sim_clock_offset();
    }
    if (call != outermost || !call->has_returned)
        return;
    outermost = NULL;
    if (sim_state() != CUDA_SUCCESS)
        return;
    CUpti_ActivityKind kind = call->domain == CUPTI_CB_DOMAIN_DRIVER_API
                                  ? CUPTI_ACTIVITY_KIND_DRIVER
                                  : CUPTI_ACTIVITY_KIND_RUNTIME;
    sim_lock();
    sim_records_add(
        &(union sim_record){ .call = { kind, call->id, start, sim_now() + sim_clock_offset(),
                                       .correlationId = sim_cupti_id(call->correlation) } },
        NULL);
    sim_unlock();
    sim_records_deliver();
}

__attribute__((constructor)) static void observe_work(void)
{
    static struct sim_observer observer = { see_call, .queued = see_work,
                                            .finished = sim_records_finish };

    sim_observe(&observer);
}
