#include "cuda/cupti/records.h"

#include <pthread.h>
#include <stdlib.h>

#include "cuda/cupti/activity_laps.h"
#include "cuda/cupti/activity_record.h"
#include "cuda/cupti/causes.h"
#include "cuda/cupti/flusher.h"
#include "cuda/cupti/injection.h"
#include "cuda/cupti/no_device.h"

/* CUPTI keeps a buffer back while one of its kernels runs, so a large one would delay many. */
#define BUFFER_SIZE ((size_t) 256 * 1024)

static struct {
    TIM_POINTER_TO(cuptiActivityRegisterCallbacks);
    TIM_POINTER_TO(cuptiActivityEnable);
    TIM_POINTER_TO(cuptiActivityDisable);
    TIM_POINTER_TO(cuptiActivityFlushAll);
    TIM_POINTER_TO(cuptiActivityGetNextRecord);
    TIM_POINTER_TO(cuptiActivityGetNumDroppedRecords);
} cupti;
static struct tim_binding binding = {
    TIM_CUPTI,
    TIM_SYMBOLS(TIM_NEEDED(cupti, cuptiActivityEnable), TIM_NEEDED(cupti, cuptiActivityDisable),
                TIM_NEEDED(cupti, cuptiActivityRegisterCallbacks),
                TIM_NEEDED(cupti, cuptiActivityFlushAll),
                TIM_NEEDED(cupti, cuptiActivityGetNextRecord),
                TIM_NEEDED(cupti, cuptiActivityGetNumDroppedRecords)),
};

static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
static struct tim_activity_part parts[TIM_PARTS]; /* in the order of asking */
static struct tim_cupti_listener listeners[TIM_PARTS];
static unsigned asked;   /* the parts beyond `started` wait for the injection */
static unsigned started; /* those that failed included */
/* For each function of the driver and of the runtime, a bit for each part that it concerns. */
static uint8_t concerned[2][TIM_CUPTI_CALLBACK_IDS];

static pthread_mutex_t reading = PTHREAD_MUTEX_INITIALIZER;

#define FOR_STARTED(part)                                \
    for (const struct tim_activity_part *(part) = parts; \
         (part) < parts + __atomic_load_n(&started, __ATOMIC_ACQUIRE); (part)++)

static void CUPTIAPI give_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
    timemory_gotcha_suppress(true);
    *buffer = malloc(BUFFER_SIZE);
    timemory_gotcha_suppress(false);
    /* CUPTI counts what it drops, but we ask only when it returns a buffer. */
    if (!*buffer)
        tim_recorder()->warn("out of memory; some of the GPU's activity is missing");
    *size = *buffer ? BUFFER_SIZE : 0;
    *most_records = 0;
}

static bool reads(const struct tim_activity_part *part, CUpti_ActivityKind kind)
{
    const CUpti_ActivityKind *one = part->kinds;
    while (*one && *one != kind)
        one++;
    return *one != CUPTI_ACTIVITY_KIND_INVALID;
}

static void deliver(uint8_t *buffer, size_t size)
{
    CUpti_Activity *record = NULL;
    CUptiResult result = CUPTI_ERROR_MAX_LIMIT_REACHED;
    size_t dropped = 0;
    if (cupti.cuptiActivityGetNumDroppedRecords(NULL, 0, &dropped) != CUPTI_SUCCESS)
        dropped = 0;
    pthread_mutex_lock(&reading);
    while (size &&
           (result = cupti.cuptiActivityGetNextRecord(buffer, size, &record)) == CUPTI_SUCCESS) {
        FOR_STARTED(part) {
            if (reads(part, record->kind))
                tim_activity_read(part, record);
        }
    }
    dropped += result != CUPTI_ERROR_MAX_LIMIT_REACHED; /* at least the one that is unreadable */
    FOR_STARTED(part) {
        if (dropped)
            tim_activity_count_dropped(part, dropped);
    }
    tim_activity_end_batch();
    pthread_mutex_unlock(&reading);
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t used)
{
    (void) context, (void) stream, (void) size;
    timemory_gotcha_suppress(true);
    if (tim_cupti_is_usable())
        deliver(buffer, used);
    free(buffer);
    timemory_gotcha_suppress(false);
}

/* Forcing it makes the records of running kernels come without their times. */
static void flush(bool is_last)
{
    cupti.cuptiActivityFlushAll(is_last ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
    deliver(NULL, 0);
}

/* Child kernels come with their parents, and cannot be asked for. */
static const char *switch_kinds(const struct tim_activity_part *part, bool on)
{
    const char *reason = NULL;
    for (const CUpti_ActivityKind *kind = part->kinds; *kind && !reason; kind++) {
        if (*kind != CUPTI_ACTIVITY_KIND_CDP_KERNEL && on)
            reason = tim_cupti_explain("cuptiActivityEnable", cupti.cuptiActivityEnable(*kind));
        else if (*kind != CUPTI_ACTIVITY_KIND_CDP_KERNEL)
            cupti.cuptiActivityDisable(*kind);
    }
    return reason;
}

static void leave(void)
{
    FOR_STARTED(part)
        switch_kinds(part, false);
}

static bool ends_context(CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    if (domain == CUPTI_CB_DOMAIN_RUNTIME_API)
        return id == CUPTI_RUNTIME_TRACE_CBID_cudaDeviceReset_v3020;
    return id == CUPTI_DRIVER_TRACE_CBID_cuCtxDestroy_v2 ||
           id == CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxRelease_v2 ||
           id == CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxReset_v2;
}

static void see_call(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    /* The runtime's call of the driver has the same id, and several listeners lead here. */
    static __thread uint32_t latest;
    static __thread uint8_t asked_about_latest;

    const CUpti_CallbackData *call = data;
    if (call->callbackSite != CUPTI_API_ENTER)
        return;
    if (ends_context(domain, id))
        tim_cupti_settle_one(listeners, false);
    uint8_t open =
        __atomic_load_n(&concerned[domain - CUPTI_CB_DOMAIN_DRIVER_API][id], __ATOMIC_ACQUIRE);
    if (call->correlationId != latest)
        asked_about_latest = 0;
    if (!(open &= ~asked_about_latest))
        return;
    latest = call->correlationId;
    asked_about_latest |= open;

    struct tim_call_site site = { .awaits_work = (open & ~(1U << TIM_PART_CALLS)) != 0 };
    FOR_STARTED(part) {
        if (open >> part->number & 1 && tim_activity_is_wanted() &&
            tim_recorder()->capture_origin(&site.origin, part->component))
            site.parts |= 1U << part->number;
    }
    tim_causes_add(call->correlationId, site);
    tim_flusher_note_call(listeners);
}

/* Functions that only describe a graph's nodes would crowd out the calls that wait for records. */
static bool transfers(const char *function)
{
    return strstr(function, "GraphLaunch") ||
           (!strstr(function, "Graph") &&
            (strstr(function, "Memcpy") || strstr(function, "Memset")));
}

static bool starts_work(const char *function)
{
    return strstr(function, "Launch") || transfers(function);
}

/* For the part that is starting. */
static bool wants(CUpti_CallbackDomain domain, CUpti_CallbackId id, const char *name)
{
    if (domain == CUPTI_CB_DOMAIN_RESOURCE)
        return false;
    int number = parts[started - 1].number;
    if (number != TIM_PART_CALLS && !(number == TIM_PART_BYTES ? transfers : starts_work)(name))
        return started == 1 && ends_context(domain, id);
    __atomic_or_fetch(&concerned[domain - CUPTI_CB_DOMAIN_DRIVER_API][id], 1U << number,
                      __ATOMIC_RELEASE);
    return true;
}

/* Subscribing comes first, as it tells whether CUPTI is free. The kinds come last, so that no
 * record lacks its call. */
static const char *start_next(void)
{
    static const char *obstacle;

    const struct tim_activity_part *part = &parts[started];
    struct tim_cupti_listener *listener = &listeners[started];
    bool is_first = started == 0;
    __atomic_store_n(&started, started + 1, __ATOMIC_RELEASE);
    *listener = (struct tim_cupti_listener){ .wants = wants,
                                             .call = see_call,
                                             .settle = is_first ? flush : NULL,
                                             .leave = is_first ? leave : NULL };
    if (obstacle || (obstacle = tim_cupti_unavailable()) || (obstacle = tim_bind(&binding)) ||
        (is_first && (obstacle = tim_activity_set_up())) || (obstacle = tim_cupti_listen(listener)))
        return obstacle;
    if (is_first)
        obstacle =
            tim_cupti_explain("cuptiActivityRegisterCallbacks",
                              cupti.cuptiActivityRegisterCallbacks(give_buffer, take_buffer));
    return obstacle ? obstacle : switch_kinds(part, true);
}

const char *tim_records_start(const struct tim_activity_part *part)
{
    const char *reason = tim_cupti_unavailable();
    if (reason)
        return reason;
    pthread_mutex_lock(&starting);
    bool is_waiting = started < asked || tim_injection_is_ahead();
    parts[asked++] = *part;
    reason = is_waiting ? NULL : start_next();
    pthread_mutex_unlock(&starting);
    if (!reason)
        tim_no_device_watch(part->component);
    return reason;
}

void tim_records_start_waiting(void)
{
    timemory_gotcha_suppress(true);
    pthread_mutex_lock(&starting);
    for (const char *told = NULL; started < asked;) {
        const char *name = parts[started].component->name;
        const char *reason = start_next();
        if (reason && reason != told) {
            tim_recorder()->warn("component '%s' is unavailable: %s", name, told = reason);
            tim_no_device_forget();
        }
    }
    pthread_mutex_unlock(&starting);
    timemory_gotcha_suppress(false);
}
