#include "calls.h"

struct CUevent_st {
    CUcontext context;
    uint32_t context_id;
    bool is_timed, is_destroyed, is_captured;
    uint64_t time; /* 0 until it is recorded */
    uint64_t tries, records_seen;
};

static uint64_t records;
static CUresult failure;

void sim_fail_events(CUresult error)
{
    failure = error;
}

static CUevent checked(CUevent event)
{
    if (event->is_destroyed || !event->context->is_alive || event->context->id != event->context_id)
        sim_forbid("an event is used that has been destroyed, or whose context has");
    return event;
}

static uint64_t time_of(CUevent event)
{
    if (checked(event)->is_captured)
        sim_forbid("an event is read that was recorded in a capture");
    return event->time;
}

static CUresult create(CUevent *event, unsigned flags)
{
    CUcontext context = sim_current_context();
    *event = sim_allocate(sizeof **event);
    return GIVE(*event, ((struct CUevent_st){ context, context->id,
                                              .is_timed = !(flags & CU_EVENT_DISABLE_TIMING) }));
}

CUresult cuEventCreate(CUevent *event, unsigned flags)
{
    return DRIVER(cuEventCreate, IN_CONTEXT(create(event, flags)), event, flags);
}

CUresult cuEventDestroy(CUevent event)
{
    return DRIVER(cuEventDestroy_v2, GIVE(&checked(event)->is_destroyed, true), event);
}

static CUresult record(CUevent event, CUstream stream)
{
    if (!stream)
        return CUDA_ERROR_INVALID_CONTEXT;
    if (checked(event)->context != stream->context)
        sim_forbid("an event is recorded on a stream of another context");
    records++;
    event->is_captured = stream->capture;
    if (!stream->capture)
        event->time = stream->busy_until = sim_ready_time(stream);
    return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
    return DRIVER(cuEventRecord, failure ?: record(event, sim_stream(stream)), event, stream);
}

/* A program that goes on polling, and records nothing meanwhile, gets there in the end. */
static CUresult query(CUevent event)
{
    sim_check_unsafe("cuEventQuery");
    event->tries = event->records_seen == records ? event->tries + 1 : 0;
    event->records_seen = records;
    if (event->tries > 2 && time_of(event) < sim_now() + SIM_ENDLESS_NS)
        sim_wait_until(time_of(event));
    return time_of(event) <= sim_now() ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult cuEventQuery(CUevent event)
{
    return DRIVER(cuEventQuery, failure ?: query(event), event);
}

CUresult cuEventSynchronize(CUevent event)
{
    return DRIVER(
        cuEventSynchronize,
        (sim_check_unsafe("cuEventSynchronize"), sim_wait_until(time_of(event)), CUDA_SUCCESS),
        event);
}

static CUresult elapsed(float *ms, CUevent start, CUevent end)
{
    sim_check_unsafe("cuEventElapsedTime");
    if (!time_of(start) || !time_of(end) || !start->is_timed || !end->is_timed ||
        start->context != end->context)
        return CUDA_ERROR_INVALID_HANDLE;
    if (start->time > sim_now() || end->time > sim_now())
        return CUDA_ERROR_NOT_READY;
    return GIVE(ms, (float) ((double) (int64_t) (end->time - start->time) / 1e6));
}

CUresult cuEventElapsedTime(float *ms, CUevent start, CUevent end)
{
    return DRIVER(cuEventElapsedTime_v2, elapsed(ms, start, end), ms, start, end);
}

/* The driver keeps the name that programs for CUDA 12 call. */
#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float *ms, CUevent start, CUevent end)
    __attribute__((alias("cuEventElapsedTime_v2")));

static CUresult wait_for(CUstream stream, CUevent event)
{
    if (!stream)
        return CUDA_ERROR_INVALID_CONTEXT;
    if (time_of(event) > stream->busy_until)
        stream->busy_until = event->time;
    return CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags)
{
    return DRIVER(cuStreamWaitEvent, wait_for(sim_stream(stream), event), stream, event, flags);
}
