#include "intercept/heap_count.h"

#include <errno.h>

#include "intercept/hook.h"
#include "record/charge.h"
#include "record/recorder.h"

/* The peak in the file of a killed process is too low by at most this part of itself. */
#define UNPUBLISHED_PART 256

static const char *const names[] = {
#define NAME(name, label) label,
    TIM_HEAP_FUNCTIONS(NAME)
#undef NAME
};

/* Only the slow paths claim the thread. A claim writes to the cache line that holds its cursor, and
 * workers outside their regions read the main thread's cursor at every call. Returns errno. */
static int claim(struct tim_thread *self)
{
    self->state = TIM_STATE_BUSY;
    TIM_SIGNAL_FENCE();
    return errno;
}

static void let_go(struct tim_thread *self, int saved_errno)
{
    errno = saved_errno;
    tim_thread_leave(self);
}

static TIM_NOINLINE struct tim_node *find_row(struct tim_thread *self,
                                              enum tim_heap_function function)
{
    static struct tim_charger charger = { .component = &tim_component_malloc_gotcha };
    static struct tim_label *labels[TIM_HEAP_FUNCTION_COUNT];

    int saved_errno = claim(self);
    struct tim_label *label = TIM_ACQUIRE(labels[function]);
    if (!label) {
        struct tim_name name = tim_name_of(names[function]);
        TIM_PUBLISH(labels[function], label = tim_name_intern(&name, TIM_NEED_ESSENTIAL));
    }
    struct tim_node *row = label ? tim_charge_row(self, &charger, &label, 1) : NULL;
    let_go(self, saved_errno);
    return row;
}

static void add_lap_slowly(struct tim_thread *self, struct tim_node *row, uint64_t bytes)
{
    int saved_errno = claim(self);
    tim_charge_lap(self, row, &(union timemory_number){ (int64_t) bytes });
    let_go(self, saved_errno);
}

static TIM_NOINLINE void add_lap_and_learn(struct tim_thread *self, struct tim_node *row,
                                           uint64_t bytes, struct tim_spread_record **guess)
{
    add_lap_slowly(self, row, bytes);
    struct tim_spread_record *used = row->spreads ? row->spreads[1] : NULL;
    if (used && tim_tag_type(used->tag) == TIM_RECORD_BUCKETS && row->cells[1].sequence >= 4)
        *guess = used;
}

/* What tim_charge_lap does. Sizes spread over many records of buckets, and a search through those
 * would be a mispredicted branch each time. */
TIM_INLINE void add_lap(struct tim_thread *self, struct tim_heap_thread *own, struct tim_node *row,
                        uint64_t bytes)
{
    struct tim_cell *cell = &row->cells[1].cell;
    uint32_t key = tim_key_of_positive(cell->last);
    struct tim_spread_record **guess = &own->buckets[(key + row->id * 389) % TIM_HEAP_GUESSES];
    struct tim_spread_record *record = *guess;
    if (TIM_UNLIKELY(!record || record->node != row->id ||
                     key - (uint32_t) record->extent >= TIM_BUCKETS)) {
        add_lap_and_learn(self, row, bytes, guess);
        return;
    }
    record->items[key - (uint32_t) record->extent].count++;
    uint64_t sum = cell->sum.whole;
    uint64_t sequence = tim_lap_begin_update(&row->cells[1]);
    cell->sum.whole = sum + bytes;
    tim_cell_add(cell, (double) (int64_t) bytes);
    tim_lap_end_update(&row->cells[1], sequence);
}

/* What decides the row: the thread's own place, or outside its regions the main thread's. */
TIM_INLINE const struct tim_node *place_of(const struct tim_thread *self)
{
    const struct tim_node *cursor = self->cursor;
    return TIM_LIKELY(cursor->label) || !TIM_LOAD(cursor->watched)
               ? cursor
               : TIM_ACQUIRE(*self->main_cursor);
}

TIM_INLINE void charge(struct tim_thread *self, struct tim_heap_thread *own,
                       enum tim_heap_function function, uint64_t bytes)
{
    if (TIM_UNLIKELY(TIM_LOAD(tim_paused)))
        return;
    struct tim_heap_row *latest = &own->rows[function];
    const struct tim_node *place = place_of(self);
    struct tim_node *row = latest->node;
    if (TIM_UNLIKELY(latest->place != place || self->overflow_levels)) {
        row = find_row(self, function);
        if (!row)
            return;
        /* The main thread may have moved meanwhile. */
        if (row->parent->id == place->id && !self->overflow_levels)
            *latest = (struct tim_heap_row){ place, row };
    }
    add_lap(self, own, row, bytes);
}

static TIM_COLD void charge_without_ledger(struct tim_thread *self, enum tim_heap_function function,
                                           uint64_t bytes)
{
    struct tim_node *row = find_row(self, function);
    if (row)
        add_lap_slowly(self, row, bytes);
}

static TIM_NOINLINE void share(struct tim_thread *self, struct tim_heap_thread *own)
{
    int saved_errno = claim(self);
    struct tim_ledger *ledger = &own->ledger;
    if (tim_ledger_is_full(ledger))
        tim_ledger_flush(ledger);
    int64_t highest = tim_ledger_highest(ledger);
    own->level_to_publish = highest + highest / UNPUBLISHED_PART;
    if (tim_heap_measures_process())
        tim_heap_process_publish(self, TIM_LOAD(tim_heap_level.bytes) + ledger->pending, highest,
                                 false);
    let_go(self, saved_errno);
}

static TIM_COLD struct tim_thread *enter_slowly(void)
{
    /* A thread that has handed its tree on must not take another, which nothing would give back. */
    struct tim_thread *self =
        tim_heap_local.has_ended && !tim_local.self->root ? NULL : tim_thread_enter();
    if (self) {
        tim_heap_set_busy(true);
        tim_heap_catch_up(self);
        tim_thread_leave(self);
    }
    return self;
}

/* The thread, with its ledger marked as busy; NULL if this call does not count. */
TIM_INLINE struct tim_thread *enter(struct tim_heap_thread **own)
{
    if (TIM_UNLIKELY(!TIM_LOAD(tim_heap_users) ||
                     (tim_hooks_suppressed | tim_lock_depth | tim_heap_local.is_busy)))
        return NULL;
    struct tim_thread *self = tim_local.self;
    *own = tim_heap_local.own;
    if (TIM_LIKELY(*own && (*own)->generation == self->state &&
                   self->state == TIM_LOAD(*self->generation))) {
        tim_heap_set_busy(true);
        return self;
    }
    self = enter_slowly();
    *own = tim_heap_local.own;
    return self;
}

/* Needs no ledger, and so suits any thread at any time. */
static TIM_NOINLINE void release_directly(struct tim_block_facts block)
{
    tim_ledger_share(-(int64_t) block.size);
    if (tim_heap_local.is_busy)
        return; /* the code that a signal has interrupted may hold the lock */
    tim_heap_set_busy(true);
    tim_ledger_disown(NULL, block);
    tim_heap_set_busy(false);
}

/* After enter. */
TIM_INLINE void release(struct tim_heap_thread *own, struct tim_block_facts block)
{
    if (TIM_LIKELY(own)) {
        tim_ledger_remove(&own->ledger, block);
    } else {
        tim_ledger_share(-(int64_t) block.size);
        tim_ledger_disown(NULL, block);
    }
}

void tim_heap_release(struct tim_block_facts block)
{
    struct tim_heap_thread *own;
    struct tim_thread *self = enter(&own);
    if (!self) {
        release_directly(block);
        return;
    }
    release(own, block);
    if (own && tim_ledger_is_full(&own->ledger))
        share(self, own);
    tim_heap_set_busy(false);
}

/* An address that is given out again was freed by code whose calls we do not see. */
static TIM_COLD void release_stale(struct tim_heap_thread *own, uintptr_t address)
{
    struct tim_block_facts block;
    if (tim_block_take(address, &block))
        release(own, block);
}

TIM_INLINE bool list_block(struct tim_heap_thread *own, uintptr_t address, size_t size)
{
    uint64_t *entry = TIM_LIKELY(address) ? tim_block_entry_for_writing(address) : NULL;
    if (TIM_UNLIKELY(!entry))
        return false;
    if (TIM_UNLIKELY(tim_block_is_at(entry)))
        release_stale(own, address);
    return tim_block_put(entry, address,
                         (struct tim_block_facts){ size, own ? own->ledger.owner : 0 });
}

static TIM_COLD void count_without_ledger(struct tim_thread *self, const void *block, size_t size,
                                          enum tim_heap_function function)
{
    if (list_block(NULL, (uintptr_t) block, size))
        tim_ledger_share((int64_t) size);
    charge_without_ledger(self, function, block ? size : 0);
}

void tim_heap_count_allocation(const void *block, size_t size, enum tim_heap_function function)
{
    struct tim_heap_thread *own;
    struct tim_thread *self = enter(&own);
    if (TIM_UNLIKELY(!self))
        return;
    if (TIM_UNLIKELY(!own)) {
        count_without_ledger(self, block, size, function);
    } else {
        if (TIM_LIKELY(list_block(own, (uintptr_t) block, size)) &&
            TIM_UNLIKELY(tim_ledger_add(&own->ledger, (int64_t) size) > own->level_to_publish ||
                         tim_ledger_is_full(&own->ledger)))
            share(self, own);
        charge(self, own, function, block ? size : 0);
    }
    tim_heap_set_busy(false);
}

void tim_heap_count_free(const void *block, enum tim_heap_function function)
{
    struct tim_block_facts facts = { 0 };
    bool is_known = tim_block_take((uintptr_t) block, &facts);
    struct tim_heap_thread *own;
    struct tim_thread *self = enter(&own);
    if (TIM_UNLIKELY(!self)) {
        if (is_known)
            release_directly(facts);
        return;
    }
    release(own, facts);
    if (TIM_UNLIKELY(!own)) {
        charge_without_ledger(self, function, facts.size);
    } else {
        if (TIM_UNLIKELY(tim_ledger_is_full(&own->ledger)))
            share(self, own);
        charge(self, own, function, facts.size);
    }
    tim_heap_set_busy(false);
}
