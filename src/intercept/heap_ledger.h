/* How many bytes are live, in the process and in each running lap of memory_allocations.
 *
 * An exact shared level would bounce its cache line at every call. So each thread has a ledger that
 * holds back up to TIM_LEDGER_BATCH bytes, and sees the level as the shared one plus its own.
 *
 * A thread's running laps divide its time into spans, each from one lap's start to the next's. A
 * block's owner is a ledger and the serial number of a span, so whoever frees it finds the span to
 * take it from. When a lap ends, its span joins the one before. */
#ifndef TIM_INTERCEPT_HEAP_LEDGER_H
#define TIM_INTERCEPT_HEAP_LEDGER_H

#include "components/heap.h"
#include "intercept/heap_table.h"
#include "os/lock.h"

/* A peak is the difference of two levels, each of which may be off by this much for each thread. */
#define TIM_LEDGER_BATCH 32000
#define TIM_LEDGER_BITS 13
#define TIM_MOST_LEDGERS ((1U << TIM_LEDGER_BITS) - 1)

struct tim_span_of_laps {
    uint64_t serial;
    int64_t high;
    int64_t kept;            /* allocated in it, less what the thread itself has freed of that */
    int64_t freed_by_others; /* under the ledger's lock */
    bool is_abandoned;       /* its lap was stopped on another thread */
};

struct tim_ledger {
    int64_t pending;      /* not in the shared level yet */
    int64_t high;         /* of the level in the latest span, as this thread saw it */
    int64_t earlier_high; /* the same for all earlier spans */
    int64_t kept;         /* still to be added to that of the latest span */
    uint64_t owner;       /* of new blocks; 0 while no lap is running */
    uint64_t serial;
    uint32_t number; /* from 1 */
    struct tim_ledger *next_idle;

    /* Only the ledger's thread changes the list, and under the lock. */
    _Alignas(TIM_CACHE_LINE) struct tim_mutex lock;
    struct tim_span_of_laps *spans;
    size_t span_count;
    size_t span_capacity;

    /* The highest shared level in the latest span; INT64_MAX while no lap is running. */
    _Alignas(TIM_CACHE_LINE) int64_t shared_high;
};

struct tim_heap_level {
    _Alignas(TIM_CACHE_LINE) int64_t bytes;
    int64_t highest;
};

extern TIM_HIDDEN struct tim_heap_level tim_heap_level;

/* A ledger for this thread, at the start of `size` bytes, which is the same in every call. It may
 * be that of a thread that has ended. NULL past the limit or without memory. */
struct tim_ledger *tim_ledger_open(size_t size);
void tim_ledger_close(struct tim_ledger *ledger);

/* Changes the shared level. */
void tim_ledger_share(int64_t bytes);
void tim_ledger_flush(struct tim_ledger *ledger);
/* The live bytes with all that is pending, and the most that there have been. */
void tim_ledger_survey(int64_t *level, int64_t *highest);
/* In a forked child, whose only ledger is `own` if any. The peak starts again. */
void tim_ledger_adopt(struct tim_ledger *own);

/* These return 0 or a negative errno value. `own` is the calling thread's ledger, if it has one. */
int tim_ledger_start_lap(struct tim_ledger *own, struct tim_heap_lap *lap);
int tim_ledger_stop_lap(struct tim_ledger *own, struct tim_heap_lap *lap,
                        int64_t values[TIM_HEAP_VALUES]);

/* Takes a freed block from its span, which is not the latest of `own`. Takes a lock if the span is
 * another thread's. */
void tim_ledger_disown(struct tim_ledger *own, struct tim_block_facts block);

static inline int64_t tim_ledger_highest(const struct tim_ledger *ledger)
{
    int64_t high = TIM_LOAD(ledger->high);
    int64_t earlier = TIM_LOAD(ledger->earlier_high);
    return TIM_MAX(high, earlier);
}

/* Returns the level. */
TIM_INLINE int64_t tim_ledger_add(struct tim_ledger *ledger, int64_t size)
{
    int64_t pending = ledger->pending + size;
    int64_t level = TIM_LOAD(tim_heap_level.bytes) + pending;
    TIM_STORE(ledger->pending, pending);
    ledger->kept += size;
    TIM_STORE(ledger->high, TIM_MAX(ledger->high, level));
    return level;
}

TIM_INLINE void tim_ledger_remove(struct tim_ledger *ledger, struct tim_block_facts block)
{
    TIM_STORE(ledger->pending, ledger->pending - (int64_t) block.size);
    if (TIM_LIKELY(block.owner == ledger->owner))
        ledger->kept -= (int64_t) block.size;
    else
        tim_ledger_disown(ledger, block);
}

TIM_INLINE bool tim_ledger_is_full(const struct tim_ledger *ledger)
{
    return (uint64_t) (ledger->pending + TIM_LEDGER_BATCH) > (uint64_t) 2 * TIM_LEDGER_BATCH;
}

#endif
