/* Started ranges. They belong to the process: they overlap freely, and any thread ends them. So
 * each is a lap below the region of its start, added when it ends, and no region's parent. */
#include "nvtx/nvtx.h"

#include <pthread.h>
#include <time.h>

#include "common/unseen.h"

/* Its id has `uses` in the upper half, so that one that has ended never means a later range, and
 * its index plus one in the lower. */
struct range {
    void *thread; /* NULL while the slot is free */
    struct timemory_context parent;
    const char *label;
    uint64_t start;
    uint32_t epoch;
    uint32_t uses;
    uint32_t next_free; /* an index plus one */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct range *ranges;
static uint32_t count, capacity, first_free;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void release_lock(void)
{
    pthread_mutex_unlock(&lock);
}

static struct range *take_slot(void)
{
    if (first_free) {
        struct range *range = &ranges[first_free - 1];
        first_free = range->next_free;
        return range;
    }
    if (count == capacity) {
        size_t larger = 2 * (size_t) capacity + 16;
        struct range *grown =
            larger < UINT32_MAX ? tim_resize_unseen(ranges, larger * sizeof *grown) : NULL;
        if (!grown)
            return NULL;
        ranges = grown;
        capacity = (uint32_t) larger;
    }
    ranges[count] = (struct range){ 0 };
    return &ranges[count++];
}

/* Without a thread if the id is not open. */
static struct range release_slot(nvtxRangeId_t id)
{
    uint32_t index = (uint32_t) id - 1;
    struct range range = { 0 };
    take_lock();
    if (index < count && ranges[index].thread && ranges[index].uses == id >> 32) {
        range = ranges[index];
        ranges[index] = (struct range){ .uses = range.uses + 1, .next_free = first_free };
        first_free = index + 1;
    }
    release_lock();
    return range;
}

nvtxRangeId_t tim_nvtx_begin(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *attributes)
{
    const struct timemory_unstable *recorder = tim_recorder();
    void *thread = tim_nvtx_is_ignored() ? NULL : recorder->thread();
    if (!thread || recorder->fork_bypassed_libc())
        return 0;
    struct tim_nvtx_label label;
    tim_nvtx_label_make(&label, domain, attributes);
    const char *kept = recorder->keep_label(label.text);
    tim_nvtx_label_free(&label);

    struct timemory_context parent;
    timemory_context_capture(&parent);
    nvtxRangeId_t id = 0;
    take_lock();
    struct range *range = take_slot();
    if (range) {
        *range = (struct range){
            thread, parent, kept, recorder->ticks(), recorder->fork_epoch(), .uses = range->uses
        };
        id = (uint64_t) range->uses << 32 | (uint64_t) (range - ranges + 1);
    }
    release_lock();
    if (!id)
        recorder->warn("out of memory; some NVTX ranges are missing");
    return id;
}

static void add_lap(const struct range *range, uint64_t end)
{
    if (range->epoch == tim_recorder()->fork_epoch())
        tim_recorder()->add_span(range->thread, &range->parent, range->label, range->start, end);
}

void tim_nvtx_end(nvtxRangeId_t id)
{
    const struct timemory_unstable *recorder = tim_recorder();
    if (!id || recorder->fork_bypassed_libc())
        return;
    uint64_t now = recorder->ticks();
    struct range range = release_slot(id);
    if (range.thread)
        add_lap(&range, now);
    else
        recorder->warn("an NVTX range was ended that was not open");
}

/* Like the regions of the thread that finalizes. The program may still end them afterwards. */
static void end_all(enum timemory_occasion occasion)
{
    if (occasion == TIMEMORY_SNAPSHOT || tim_recorder()->fork_bypassed_libc())
        return;
    /* In a signal handler, this very thread may hold the lock. */
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    if (pthread_mutex_timedlock(&lock, &deadline) != 0)
        return;
    uint64_t now = tim_recorder()->ticks();
    for (uint32_t i = 0; i < count; i++) {
        if (ranges[i].thread)
            add_lap(&ranges[i], now);
        ranges[i].epoch = 0;
    }
    release_lock();
}

__attribute__((constructor)) static void set_up(void)
{
    static struct timemory_settler settler = { .settle = end_all };

    pthread_atfork(take_lock, release_lock, release_lock);
    if (tim_recorder())
        tim_recorder()->add_settler(&settler);
}
