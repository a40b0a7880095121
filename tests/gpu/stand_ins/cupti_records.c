/* CUPTI's activity API. A buffer is kept back while it has an incomplete record, and its records
 * come in reverse order. */
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#include "calls.h"
#include "cupti_records.h"

enum {
    PER_BUFFER = 256
};

struct buffer {
    union sim_record records[PER_BUFFER];
    const struct sim_work *running[PER_BUFFER];
    unsigned count, incomplete;
    struct buffer *next;
};

enum choice {
    FULL,
    COMPLETE,
    ALL
};

static struct buffer *buffers; /* the newest first */
static uint64_t enabled;
static size_t dropped;
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static pthread_mutex_t delivering = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;

uint64_t sim_clock_offset(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t) now.tv_sec * 1000000000 + (uint64_t) now.tv_nsec;
}

bool sim_records_want(CUpti_ActivityKind kind)
{
    return enabled >> kind & 1;
}

void sim_records_add(const union sim_record *record, const struct sim_work *work)
{
    static unsigned long all;

    if (!sim_records_want(record->kind))
        return;
    const char *every = getenv("SIM_CUPTI_DROP");
    if (every && ++all % strtoul(every, NULL, 10) == 0) {
        dropped++;
        return;
    }
    if (!buffers || buffers->count == PER_BUFFER) {
        struct buffer *fresh = calloc(1, sizeof *fresh);
        if (!fresh)
            abort();
        fresh->next = buffers;
        buffers = fresh;
    }
    buffers->running[buffers->count] = work;
    buffers->records[buffers->count++] = *record;
    buffers->incomplete += work != NULL;
}

void sim_records_finish(const struct sim_work *work)
{
    for (struct buffer *buffer = buffers; buffer; buffer = buffer->next) {
        for (unsigned i = buffer->count; buffer->incomplete && i-- > 0;) {
            if (buffer->running[i] == work) {
                buffer->running[i] = NULL;
                buffer->incomplete--;
                return;
            }
        }
    }
}

static struct buffer **find(enum choice choice)
{
    struct buffer **link = &buffers;
    while (*link && choice != ALL &&
           ((*link)->incomplete || (choice == FULL && (*link)->count < PER_BUFFER)))
        link = &(*link)->next;
    return link;
}

static union sim_record untimed(union sim_record record)
{
    if (record.kind == CUPTI_ACTIVITY_KIND_MEMCPY)
        record.copy.start = record.copy.end = 0;
    else if (record.kind == CUPTI_ACTIVITY_KIND_MEMCPY2)
        record.peer.start = record.peer.end = 0;
    else if (record.kind == CUPTI_ACTIVITY_KIND_MEMSET)
        record.set.start = record.set.end = 0;
    else
        record.kernel.start = record.kernel.end = 0;
    return record;
}

static void hand_over(const struct buffer *buffer)
{
    uint8_t *bytes = NULL;
    size_t size = 0, most = 0, used = buffer->count * sizeof *buffer->records;
    request(&bytes, &size, &most);
    if (!bytes) {
        sim_lock();
        dropped += buffer->count;
        sim_unlock();
        return;
    }
    if ((uintptr_t) bytes % 8 || size < used)
        sim_forbid("an activity buffer is misaligned or very small");
    union sim_record *to = (union sim_record *) bytes;
    for (unsigned i = buffer->count; i-- > 0;)
        *to++ = buffer->running[i] ? untimed(buffer->records[i]) : buffer->records[i];
    complete(NULL, 0, bytes, size, used);
}

static void *deliver(void *choice)
{
    if (pthread_mutex_lock(&delivering) != 0)
        sim_forbid("CUPTI is flushed from a buffer's callback");
    for (;;) {
        sim_lock();
        struct buffer **link = find(*(enum choice *) choice), *buffer = *link;
        if (buffer)
            *link = buffer->next;
        sim_unlock();
        if (!buffer)
            break;
        hand_over(buffer);
        free(buffer);
    }
    pthread_mutex_unlock(&delivering);
    return NULL;
}

void sim_records_deliver(void)
{
    sim_lock();
    bool is_due = complete && *find(FULL);
    sim_unlock();
    pthread_t worker;
    if (is_due && pthread_create(&worker, NULL, deliver, &(enum choice){ FULL }) == 0)
        pthread_join(worker, NULL);
}

CUptiResult cuptiActivityFlushAll(uint32_t flag)
{
    sim_cupti_check(__func__);
    if (!complete)
        return CUPTI_ERROR_INVALID_OPERATION;
    deliver(&(enum choice){ flag & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED ? ALL : COMPLETE });
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc on_request,
                                           CUpti_BuffersCallbackCompleteFunc on_completion)
{
    sim_cupti_check(__func__);
    sim_lock();
    request = on_request;
    complete = on_completion;
    sim_unlock();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    static const uint64_t both =
        1 << CUPTI_ACTIVITY_KIND_KERNEL | 1 << CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;

    sim_cupti_check(__func__);
    if (!kind || kind >= CUPTI_ACTIVITY_KIND_COUNT || kind == CUPTI_ACTIVITY_KIND_CDP_KERNEL)
        sim_forbid("the activity kind %d cannot be enabled", (int) kind);
    sim_lock();
    enabled |= UINT64_C(1) << kind;
    if ((enabled & both) == both)
        sim_forbid("both kinds of kernel record are enabled");
    sim_unlock();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind)
{
    sim_cupti_check(__func__);
    sim_lock();
    enabled &= ~(UINT64_C(1) << kind);
    sim_unlock();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t size, CUpti_Activity **record)
{
    if (!buffer)
        return CUPTI_ERROR_INVALID_PARAMETER;
    uint8_t *next = *record ? (uint8_t *) *record + sizeof(union sim_record) : buffer;
    if (next >= buffer + size)
        return CUPTI_ERROR_MAX_LIMIT_REACHED;
    *record = (CUpti_Activity *) next;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t stream, size_t *count)
{
    sim_cupti_check(__func__);
    sim_lock();
    *count = context || stream ? 0 : dropped;
    dropped -= *count;
    sim_unlock();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(uint64_t *timestamp)
{
    sim_cupti_check(__func__);
    *timestamp = sim_now() + sim_clock_offset();
    return CUPTI_SUCCESS;
}
