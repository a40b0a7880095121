/* Streams, their work and the clock. */
#include <stdlib.h>
#include <string.h>

#include "calls.h"

static uint64_t now = 1000000000;
static CUstream streams;
static struct sim_work *waiting, **last = &waiting;
static unsigned waiting_count;

uint64_t sim_now(void)
{
    return __atomic_load_n(&now, __ATOMIC_RELAXED);
}

CUstream sim_new_stream(CUcontext context, bool is_blocking)
{
    static uint32_t ids;
    CUstream stream = sim_allocate(sizeof *stream);
    *stream = (struct CUstream_st){ ++ids, context, context->id, .is_blocking = is_blocking,
                                    .next = streams };
    return streams = stream;
}

CUstream sim_stream(CUstream handle)
{
    static __thread CUstream own[SIM_MOST_DEVICES];
    CUcontext context = sim_current_context();

    if (!handle || handle == CU_STREAM_LEGACY)
        return context ? context->legacy : NULL;
    if (handle == CU_STREAM_PER_THREAD) {
        if (context && (!own[context->device] || own[context->device]->context_id != context->id))
            own[context->device] = sim_new_stream(context, true);
        return context ? own[context->device] : NULL;
    }
    if (handle->is_destroyed || !handle->context->is_alive ||
        handle->context->id != handle->context_id)
        sim_forbid("a stream is used that has been destroyed");
    return handle;
}

uint64_t sim_ready_time(CUstream stream)
{
    CUstream legacy = stream->context->legacy;
    uint64_t time = stream->busy_until > now ? stream->busy_until : now;

    if (stream != legacy)
        return stream->is_blocking && legacy->busy_until > time ? legacy->busy_until : time;
    for (CUstream other = streams; other; other = other->next) {
        if (other->context_id != stream->context_id || !other->is_blocking)
            continue;
        if (other->capture)
            sim_forbid("the legacy stream is used while a blocking stream is captured");
        if (other->busy_until > time)
            time = other->busy_until;
    }
    return time;
}

void sim_wait_until(uint64_t time)
{
    if (time <= now)
        return;
    __atomic_store_n(&now, time, __ATOMIC_RELAXED);
    for (last = &waiting; *last;) {
        struct sim_work *work = *last;
        if (work->end > now) {
            last = &work->next;
            continue;
        }
        *last = work->next;
        waiting_count--;
        sim_tell_work(work, true);
        free(work);
    }
}

void sim_wait_for_context(CUcontext context)
{
    for (CUstream stream = streams; stream; stream = stream->next) {
        if (stream->context != context)
            continue;
        if (stream->capture)
            sim_forbid("a context is synchronized during a capture");
        sim_wait_until(stream->busy_until);
    }
}

void sim_wait_for_stream(CUstream handle)
{
    CUstream stream = sim_stream(handle);
    if (stream->capture)
        sim_forbid("a stream is synchronized during its capture");
    sim_check_unsafe("synchronizing a stream");
    sim_wait_until(sim_ready_time(stream));
}

void sim_finish(void)
{
    sim_lock();
    for (CUstream stream = streams; stream; stream = stream->next)
        sim_wait_until(stream->busy_until);
    sim_unlock();
}

void sim_queue(CUstream stream, const struct sim_work *model)
{
    struct sim_work *work = malloc(sizeof *work);
    if (!work)
        abort();
    if (waiting_count == SIM_QUEUE_LENGTH)
        sim_wait_until(waiting->end);
    *work = *model;
    work->correlation = sim_correlation();
    work->context = stream->context;
    work->context_id = stream->context_id;
    work->stream_id = stream->id;
    work->device = stream->context->device;
    work->start = sim_ready_time(stream);
    work->end = stream->busy_until = work->start + (work->ns ? work->ns : 1);
    work->arguments = NULL;
    work->next = NULL;
    if (work->kind == SIM_COPY)
        memmove(work->to, work->from, work->bytes);
    if (work->kind == SIM_MEMSET)
        memset(work->to, work->value, work->bytes);
    *last = work;
    last = &work->next;
    waiting_count++;
    sim_tell_work(work, false);
}

static CUresult submit(CUstream stream, const struct sim_work *work)
{
    if (!stream)
        return CUDA_ERROR_INVALID_CONTEXT;
    if (stream->capture)
        sim_capture(stream->capture, work);
    else
        sim_queue(stream, work);
    return CUDA_SUCCESS;
}

CUresult sim_submit(CUstream stream, const struct sim_work *work)
{
    return SIM_LOCKED(submit(sim_stream(stream), work));
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    return DRIVER(cuStreamCreate,
                  IN_CONTEXT(GIVE(stream, sim_new_stream(sim_current_context(),
                                                         !(flags & CU_STREAM_NON_BLOCKING)))),
                  stream, flags);
}

CUresult cuStreamDestroy(CUstream stream)
{
    return DRIVER(cuStreamDestroy_v2, GIVE(&sim_stream(stream)->is_destroyed, true), stream);
}

#define WITH_STREAM(result) (sim_stream(stream) ? (result) : CUDA_ERROR_INVALID_CONTEXT)

CUresult cuStreamSynchronize(CUstream stream)
{
    return DRIVER(cuStreamSynchronize, WITH_STREAM((sim_wait_for_stream(stream), CUDA_SUCCESS)),
                  stream);
}

/* A program that polls gets there at its second try. */
static CUresult query(CUstream stream)
{
    uint64_t before = now;
    sim_wait_for_stream(stream);
    return now == before ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult cuStreamQuery(CUstream stream)
{
    return DRIVER(cuStreamQuery, WITH_STREAM(query(stream)), stream);
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *context)
{
    return DRIVER(cuStreamGetCtx, WITH_STREAM(GIVE(context, sim_stream(stream)->context)), stream,
                  context);
}

CUresult cuStreamGetId(CUstream stream, unsigned long long *id)
{
    return DRIVER(cuStreamGetId, WITH_STREAM(GIVE(id, sim_stream(stream)->id)), stream, id);
}

static CUresult is_capturing(CUstream stream, CUstreamCaptureStatus *status)
{
    for (CUstream other = streams; other && stream == stream->context->legacy;
         other = other->next) {
        if (other->context_id == stream->context_id && other->is_blocking && other->capture)
            return CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
    }
    return GIVE(status,
                stream->capture ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE);
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status)
{
    return DRIVER(cuStreamIsCapturing, WITH_STREAM(is_capturing(sim_stream(stream), status)),
                  stream, status);
}
