#include "intercept/heap_ledger.h"

#include <errno.h>
#include <string.h>

#include "base/arena.h"
#include "base/log.h"
#include "record/thread.h"

#define FIRST_SPANS 16

struct tim_heap_level tim_heap_level;

static struct tim_ledger *ledgers[TIM_MOST_LEDGERS + 1];
static uint32_t ledger_count;
static struct tim_ledger *idle;

struct tim_ledger *tim_ledger_open(size_t size)
{
    tim_lock();
    struct tim_ledger *ledger = idle;
    if (ledger) {
        idle = ledger->next_idle;
    } else if (ledger_count < TIM_MOST_LEDGERS && (ledger = tim_allocate_forever(size))) {
        ledger->number = ledger_count + 1;
        ledger->shared_high = INT64_MAX;
        TIM_PUBLISH(ledgers[ledger->number], ledger);
        TIM_PUBLISH(ledger_count, ledger->number);
    }
    tim_unlock();
    return ledger;
}

static void drop_spans(struct tim_ledger *ledger)
{
    tim_mutex_lock(&ledger->lock);
    TIM_STORE(ledger->span_count, 0);
    ledger->owner = 0;
    TIM_STORE(ledger->shared_high, INT64_MAX);
    tim_mutex_unlock(&ledger->lock);
}

void tim_ledger_close(struct tim_ledger *ledger)
{
    tim_ledger_flush(ledger);
    drop_spans(ledger);
    tim_lock();
    ledger->next_idle = idle;
    idle = ledger;
    tim_unlock();
}

static void raise_to(int64_t *high, int64_t level)
{
    int64_t seen = TIM_LOAD(*high);
    while (seen < level && !TIM_REPLACE(*high, &seen, level))
        continue;
}

void tim_ledger_share(int64_t bytes)
{
    int64_t level = TIM_FETCH_ADD(tim_heap_level.bytes, bytes) + bytes;
    if (bytes <= 0)
        return;
    raise_to(&tim_heap_level.highest, level);
    for (uint32_t number = TIM_ACQUIRE(ledger_count); number > 0; number--)
        raise_to(&ledgers[number]->shared_high, level);
}

void tim_ledger_flush(struct tim_ledger *ledger)
{
    int64_t pending = ledger->pending;
    TIM_STORE(ledger->pending, 0);
    tim_ledger_share(pending);
}

void tim_ledger_survey(int64_t *level, int64_t *highest)
{
    *level = TIM_LOAD(tim_heap_level.bytes);
    *highest = TIM_LOAD(tim_heap_level.highest);
    for (uint32_t number = TIM_ACQUIRE(ledger_count); number > 0; number--) {
        int64_t seen = tim_ledger_highest(ledgers[number]);
        *highest = TIM_MAX(*highest, seen);
        *level += TIM_LOAD(ledgers[number]->pending);
    }
    *highest = TIM_MAX(*highest, *level);
}

void tim_ledger_adopt(struct tim_ledger *own)
{
    idle = NULL;
    for (uint32_t number = ledger_count; number > 0; number--) {
        struct tim_ledger *ledger = ledgers[number];
        TIM_FETCH_ADD(tim_heap_level.bytes, TIM_EXCHANGE(ledger->pending, 0));
        TIM_STORE(ledger->high, 0);
        TIM_STORE(ledger->earlier_high, 0);
        if (ledger != own)
            tim_ledger_close(ledger);
    }
    TIM_STORE(tim_heap_level.highest, TIM_LOAD(tim_heap_level.bytes));
}

/* How many spans began no later than the one with this number. */
static size_t spans_up_to(const struct tim_ledger *ledger, uint64_t serial)
{
    size_t low = 0;
    for (size_t high = ledger->span_count; low < high;) {
        size_t middle = (low + high) / 2;
        if (ledger->spans[middle].serial <= serial)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void tim_ledger_disown(struct tim_ledger *own, struct tim_block_facts block)
{
    struct tim_ledger *ledger = TIM_ACQUIRE(ledgers[block.owner & TIM_MOST_LEDGERS]);
    if (!ledger || !TIM_LOAD(ledger->span_count))
        return;
    if (ledger != own)
        tim_mutex_lock(&ledger->lock);
    size_t count = spans_up_to(ledger, block.owner >> TIM_LEDGER_BITS);
    if (count && ledger == own)
        ledger->spans[count - 1].kept -= (int64_t) block.size;
    else if (count)
        ledger->spans[count - 1].freed_by_others += (int64_t) block.size;
    if (ledger != own)
        tim_mutex_unlock(&ledger->lock);
}

/* Moves the running figures into the latest span, and starts them again. Returns the level. */
static int64_t settle(struct tim_ledger *ledger)
{
    int64_t level = TIM_LOAD(tim_heap_level.bytes) + ledger->pending;
    int64_t shared_high = TIM_EXCHANGE(ledger->shared_high, level);
    if (ledger->span_count) {
        struct tim_span_of_laps *latest = &ledger->spans[ledger->span_count - 1];
        latest->high = TIM_MAX(TIM_MAX(latest->high, ledger->high), TIM_MAX(shared_high, level));
        latest->kept += ledger->kept;
    }
    TIM_STORE(ledger->earlier_high, tim_ledger_highest(ledger));
    TIM_STORE(ledger->high, level);
    ledger->kept = 0;
    return level;
}

static void join(struct tim_span_of_laps *into, const struct tim_span_of_laps *later)
{
    into->high = TIM_MAX(into->high, later->high);
    into->kept += later->kept;
    into->freed_by_others += later->freed_by_others;
}

static void remove_span(struct tim_ledger *ledger, size_t at)
{
    if (at > 0)
        join(&ledger->spans[at - 1], &ledger->spans[at]);
    TIM_STORE(ledger->span_count, ledger->span_count - 1);
    for (; at < ledger->span_count; at++)
        ledger->spans[at] = ledger->spans[at + 1];
}

static void follow_latest_span(struct tim_ledger *ledger)
{
    if (ledger->span_count) {
        uint64_t serial = ledger->spans[ledger->span_count - 1].serial;
        ledger->owner = serial << TIM_LEDGER_BITS | ledger->number;
    } else {
        ledger->owner = 0;
        TIM_STORE(ledger->shared_high, INT64_MAX);
    }
}

static void remove_abandoned_spans(struct tim_ledger *ledger)
{
    while (ledger->span_count && ledger->spans[ledger->span_count - 1].is_abandoned)
        remove_span(ledger, ledger->span_count - 1);
}

static bool reserve_span(struct tim_ledger *ledger)
{
    if (ledger->span_count < ledger->span_capacity)
        return true;
    size_t capacity = TIM_MAX(2 * ledger->span_capacity, FIRST_SPANS);
    struct tim_span_of_laps *old = ledger->spans;
    struct tim_span_of_laps *spans = tim_thread_memory(capacity * sizeof *spans);
    if (!spans)
        return false;
    tim_mutex_lock(&ledger->lock);
    if (old)
        memcpy(spans, old, ledger->span_count * sizeof *spans);
    ledger->spans = spans;
    tim_mutex_unlock(&ledger->lock);
    tim_thread_memory_free(old, ledger->span_capacity * sizeof *spans);
    ledger->span_capacity = capacity;
    return true;
}

int tim_ledger_start_lap(struct tim_ledger *own, struct tim_heap_lap *lap)
{
    if (!own || !reserve_span(own))
        return -ENOMEM;
    tim_mutex_lock(&own->lock);
    *lap = (struct tim_heap_lap){ own, ++own->serial, settle(own) };
    remove_abandoned_spans(own);
    own->spans[own->span_count] =
        (struct tim_span_of_laps){ .serial = lap->serial, .high = lap->level };
    TIM_STORE(own->span_count, own->span_count + 1);
    follow_latest_span(own);
    tim_mutex_unlock(&own->lock);
    return 0;
}

static void finish_lap(struct tim_ledger *ledger, size_t at, int64_t level_at_start,
                       int64_t values[TIM_HEAP_VALUES])
{
    int64_t level = settle(ledger);
    struct tim_span_of_laps all = ledger->spans[at];
    for (size_t later = at + 1; later < ledger->span_count; later++)
        join(&all, &ledger->spans[later]);
    values[TIM_HEAP_PEAK] = all.high - level_at_start;
    values[TIM_HEAP_LEFT] = all.kept - all.freed_by_others;
    values[TIM_HEAP_CHANGE] = level - level_at_start;
    remove_span(ledger, at);
    remove_abandoned_spans(ledger);
    follow_latest_span(ledger);
}

int tim_ledger_stop_lap(struct tim_ledger *own, struct tim_heap_lap *lap,
                        int64_t values[TIM_HEAP_VALUES])
{
    struct tim_ledger *ledger = lap->ledger;
    lap->ledger = NULL;
    tim_mutex_lock(&ledger->lock);
    size_t count = spans_up_to(ledger, lap->serial);
    bool is_running = count && ledger->spans[count - 1].serial == lap->serial;
    if (is_running && ledger == own)
        finish_lap(ledger, count - 1, lap->level, values);
    else if (is_running)
        ledger->spans[count - 1].is_abandoned = true;
    tim_mutex_unlock(&ledger->lock);
    return is_running && ledger == own ? 0 : -ENOTSUP;
}
