/* What a call of the allocator does to the table, the ledgers and the rows. errno is kept. */
#ifndef TIM_INTERCEPT_HEAP_COUNT_H
#define TIM_INTERCEPT_HEAP_COUNT_H

#include "intercept/heap.h"
#include "os/own_calls.h"
#include "record/lap.h"
#include "record/recorder.h"

/* For a block that tim_block_take has removed, and that is gone without a call of its own. */
void tim_heap_release(struct tim_block_facts block);

/* The slow paths of what follows. */
struct tim_node *tim_heap_find_row(struct tim_thread *self, enum tim_heap_function function);
void tim_heap_add_lap_and_learn(struct tim_thread *self, struct tim_node *row, uint64_t bytes,
                                struct tim_spread_record **guess);
TIM_COLD void tim_heap_charge_without_ledger(struct tim_thread *self,
                                             enum tim_heap_function function, uint64_t bytes);
void tim_heap_share(struct tim_thread *self, struct tim_heap_thread *own);
TIM_COLD struct tim_thread *tim_heap_enter_slowly(void);
void tim_heap_release_directly(struct tim_block_facts block);
TIM_COLD void tim_heap_release_stale(struct tim_heap_thread *own, uintptr_t address);
TIM_COLD void tim_heap_count_without_ledger(struct tim_thread *self, const void *block, size_t size,
                                            enum tim_heap_function function);

/* What tim_charge_lap does. Sizes spread over many records of buckets, and a search through those
 * would be a mispredicted branch each time. */
TIM_INLINE void tim_heap_add_lap(struct tim_thread *self, struct tim_heap_thread *own,
                                 struct tim_node *row, uint64_t bytes)
{
    struct tim_cell *cell = &row->cells[1].cell;
    uint32_t key = tim_key_of_positive(cell->last);
    struct tim_spread_record **guess = &own->buckets[(key + row->id * 389) % TIM_HEAP_GUESSES];
    struct tim_spread_record *record = *guess;
    double squares;
    if (TIM_UNLIKELY(!record || record->node != row->id ||
                     key - (uint32_t) record->extent >= TIM_BUCKETS ||
                     !tim_cell_squares_quietly(cell, (double) (int64_t) bytes, &squares))) {
        tim_heap_add_lap_and_learn(self, row, bytes, guess);
        return;
    }
    record->items[key - (uint32_t) record->extent].count++;
    uint64_t sum = cell->sum.whole;
    uint64_t sequence = tim_lap_begin_update(&row->cells[1]);
    cell->sum.whole = sum + bytes;
    tim_cell_add(cell, (double) (int64_t) bytes, squares);
    tim_lap_end_update(&row->cells[1], sequence);
}

/* What decides the row: the thread's own place, or outside its regions the main thread's. */
TIM_INLINE const struct tim_node *tim_heap_place_of(const struct tim_thread *self)
{
    const struct tim_node *cursor = self->cursor;
    return TIM_LIKELY(cursor->label) || !TIM_LOAD(cursor->watched)
               ? cursor
               : TIM_ACQUIRE(*self->main_cursor);
}

TIM_INLINE void tim_heap_charge(struct tim_thread *self, struct tim_heap_thread *own,
                                enum tim_heap_function function, uint64_t bytes)
{
    if (TIM_UNLIKELY(TIM_LOAD(tim_paused)))
        return;
    struct tim_heap_row *latest = &own->rows[function];
    const struct tim_node *place = tim_heap_place_of(self);
    struct tim_node *row = latest->node;
    if (TIM_UNLIKELY(latest->place != place || self->overflow_levels)) {
        row = tim_heap_find_row(self, function);
        if (!row)
            return;
        /* The main thread may have moved meanwhile. */
        if (row->parent->id == place->id && !self->overflow_levels)
            *latest = (struct tim_heap_row){ place, row };
    }
    tim_heap_add_lap(self, own, row, bytes);
}

/* The thread, with its ledger marked as busy; NULL if this call does not count. */
TIM_INLINE struct tim_thread *tim_heap_enter(struct tim_heap_thread **own)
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
    self = tim_heap_enter_slowly();
    *own = tim_heap_local.own;
    return self;
}

/* After tim_heap_enter. */
TIM_INLINE void tim_heap_release_entered(struct tim_heap_thread *own, struct tim_block_facts block)
{
    if (TIM_LIKELY(own)) {
        tim_ledger_remove(&own->ledger, block);
    } else {
        tim_ledger_share(-(int64_t) block.size);
        tim_ledger_disown(NULL, block);
    }
}

TIM_INLINE bool tim_heap_list_block(struct tim_heap_thread *own, uintptr_t address, size_t size)
{
    uint64_t *entry = TIM_LIKELY(address) ? tim_block_entry_for_writing(address) : NULL;
    if (TIM_UNLIKELY(!entry))
        return false;
    if (TIM_UNLIKELY(tim_block_is_at(entry)))
        tim_heap_release_stale(own, address);
    return tim_block_put(entry, address,
                         (struct tim_block_facts){ size, own ? own->ledger.owner : 0 });
}

/* `block` is NULL if the call failed. */
TIM_INLINE void tim_heap_count_allocation(const void *block, size_t size,
                                          enum tim_heap_function function)
{
    struct tim_heap_thread *own;
    struct tim_thread *self = tim_heap_enter(&own);
    if (TIM_UNLIKELY(!self))
        return;
    if (TIM_UNLIKELY(!own)) {
        tim_heap_count_without_ledger(self, block, size, function);
    } else {
        if (TIM_LIKELY(tim_heap_list_block(own, (uintptr_t) block, size)) &&
            TIM_UNLIKELY(tim_ledger_add(&own->ledger, (int64_t) size) > own->level_to_publish ||
                         tim_ledger_is_full(&own->ledger)))
            tim_heap_share(self, own);
        tim_heap_charge(self, own, function, block ? size : 0);
    }
    tim_heap_set_busy(false);
}

/* Before the allocator gets the block back, since another thread may then be given its address. */
TIM_INLINE void tim_heap_count_free(const void *block, enum tim_heap_function function)
{
    struct tim_block_facts facts = { 0 };
    bool is_known = tim_block_take((uintptr_t) block, &facts);
    struct tim_heap_thread *own;
    struct tim_thread *self = tim_heap_enter(&own);
    if (TIM_UNLIKELY(!self)) {
        if (is_known)
            tim_heap_release_directly(facts);
        return;
    }
    tim_heap_release_entered(own, facts);
    if (TIM_UNLIKELY(!own)) {
        tim_heap_charge_without_ledger(self, function, facts.size);
    } else {
        if (TIM_UNLIKELY(tim_ledger_is_full(&own->ledger)))
            tim_heap_share(self, own);
        tim_heap_charge(self, own, function, facts.size);
    }
    tim_heap_set_busy(false);
}

#endif
