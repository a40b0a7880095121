/* Later versions of a record only add fields, so those of CUDA 12.0 serve for all. */
#include "cuda/cupti/activity_record.h"

#include <time.h>

#define CLOCK_TRIES 3

static struct {
    TIM_POINTER_TO(cuptiGetTimestamp);
    TIM_POINTER_TO(cuptiGetCallbackName);
} cupti;
static struct tim_binding binding = {
    TIM_CUPTI,
    TIM_SYMBOLS(TIM_NEEDED(cupti, cuptiGetTimestamp), TIM_NEEDED(cupti, cuptiGetCallbackName)),
};

static const char *copy_label(uint8_t kind)
{
    switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
        return "memcpy host to device";
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
        return "memcpy device to host";
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOA:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOA:
        return "memcpy within device";
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP:
        return "memcpy between devices";
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
        return "memcpy within host";
    default:
        return "memcpy";
    }
}

static const char *kernel_label(const char *name)
{
    return name && *name ? name : "(unnamed kernel)";
}

static const char *call_label(const CUpti_ActivityAPI *call)
{
    const char *name;
    CUpti_CallbackDomain domain = call->kind == CUPTI_ACTIVITY_KIND_DRIVER
                                      ? CUPTI_CB_DOMAIN_DRIVER_API
                                      : CUPTI_CB_DOMAIN_RUNTIME_API;
    bool is_named = cupti.cuptiGetCallbackName(domain, call->cbid, &name) == CUPTI_SUCCESS;
    return is_named ? name : "(unnamed call)";
}

#define TIMED(one) .start = (one)->start, .end = (one)->end
#define ON_DEVICE(one)                                                          \
    TIMED(one), .correlation = (one)->correlationId, .device = (one)->deviceId, \
                .stream = (one)->streamId

struct tim_activity tim_activity_of(const CUpti_Activity *record)
{
    const CUpti_ActivityKernel9 *kernel = (const void *) record;
    const CUpti_ActivityCdpKernel *child = (const void *) record;
    const CUpti_ActivityMemcpy5 *copy = (const void *) record;
    const CUpti_ActivityMemcpyPtoP4 *peer = (const void *) record;
    const CUpti_ActivityMemset4 *set = (const void *) record;
    const CUpti_ActivityAPI *call = (const void *) record;
    const CUpti_ActivityOverhead *overhead = (const void *) record;

    switch (record->kind) {
    case CUPTI_ACTIVITY_KIND_KERNEL:
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        return (struct tim_activity){ kernel_label(kernel->name), ON_DEVICE(kernel) };
    case CUPTI_ACTIVITY_KIND_CDP_KERNEL:
        return (struct tim_activity){ kernel_label(child->name), ON_DEVICE(child) };
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        return (struct tim_activity){ copy_label(copy->copyKind), ON_DEVICE(copy),
                                      .bytes = copy->bytes,
                                      .runtime_correlation = copy->runtimeCorrelationId };
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
        return (struct tim_activity){ copy_label(peer->copyKind), ON_DEVICE(peer),
                                      .bytes = peer->bytes };
    case CUPTI_ACTIVITY_KIND_MEMSET:
        return (struct tim_activity){ "memset", ON_DEVICE(set), .bytes = set->bytes };
    case CUPTI_ACTIVITY_KIND_OVERHEAD:
        return (struct tim_activity){ "(overhead of CUPTI and the driver)", TIMED(overhead) };
    default:
        return (struct tim_activity){ call_label(call), TIMED(call),
                                      .correlation = call->correlationId };
    }
}

static struct reading {
    uint64_t tick;
    uint64_t steady_ns;
    uint64_t timestamp;
} first, latest;

/* CUPTI's clock is the time of day, which may be set, so it gives the offset but not the rate. */
void tim_activity_set_clock(void)
{
    uint64_t shortest = UINT64_MAX;
    for (int i = 0; i < CLOCK_TRIES; i++) {
        struct timespec steady;
        uint64_t timestamp = 0;
        uint64_t before = tim_recorder()->ticks();
        clock_gettime(CLOCK_MONOTONIC, &steady);
        if (first.tick)
            cupti.cuptiGetTimestamp(&timestamp);
        uint64_t ticks = tim_recorder()->ticks() - before;
        if (ticks < shortest)
            latest =
                (struct reading){ before + ticks / 2,
                                  (uint64_t) steady.tv_sec * 1000000000 + (uint64_t) steady.tv_nsec,
                                  timestamp };
        shortest = ticks < shortest ? ticks : shortest;
    }
}

const char *tim_activity_set_up(void)
{
    tim_activity_set_clock();
    first = latest;
    return tim_bind(&binding);
}

uint64_t tim_activity_tick(uint64_t timestamp)
{
    double ticks_per_ns =
        (double) (latest.tick - first.tick) / (double) (latest.steady_ns - first.steady_ns + 1);
    double ticks = (double) (int64_t) (timestamp - latest.timestamp) * ticks_per_ns;
    return -ticks < (double) latest.tick && ticks < 0x1p62
               ? latest.tick + (uint64_t) (int64_t) ticks
               : 0;
}
