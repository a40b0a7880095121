#include "intercept/heap_count.h"

#include <errno.h>

#include "record/charge.h"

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

struct tim_node *tim_heap_find_row(struct tim_thread *self, enum tim_heap_function function)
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

void tim_heap_add_lap_and_learn(struct tim_thread *self, struct tim_node *row, uint64_t bytes,
                                struct tim_spread_record **guess)
{
    add_lap_slowly(self, row, bytes);
    struct tim_spread_record *used = row->spreads ? row->spreads[1] : NULL;
    if (used && tim_tag_type(used->tag) == TIM_RECORD_BUCKETS && row->cells[1].sequence >= 4)
        *guess = used;
}

TIM_COLD void tim_heap_charge_without_ledger(struct tim_thread *self,
                                             enum tim_heap_function function, uint64_t bytes)
{
    struct tim_node *row = tim_heap_find_row(self, function);
    if (row)
        add_lap_slowly(self, row, bytes);
}

void tim_heap_share(struct tim_thread *self, struct tim_heap_thread *own)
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

TIM_COLD struct tim_thread *tim_heap_enter_slowly(void)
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

/* Needs no ledger, and so suits any thread at any time. */
void tim_heap_release_directly(struct tim_block_facts block)
{
    tim_ledger_share(-(int64_t) block.size);
    if (tim_heap_local.is_busy)
        return; /* the code that a signal has interrupted may hold the lock */
    tim_heap_set_busy(true);
    tim_ledger_disown(NULL, block);
    tim_heap_set_busy(false);
}

void tim_heap_release(struct tim_block_facts block)
{
    struct tim_heap_thread *own;
    struct tim_thread *self = tim_heap_enter(&own);
    if (!self) {
        tim_heap_release_directly(block);
        return;
    }
    tim_heap_release_entered(own, block);
    if (own && tim_ledger_is_full(&own->ledger))
        tim_heap_share(self, own);
    tim_heap_set_busy(false);
}

/* An address that is given out again was freed by code whose calls we do not see. */
TIM_COLD void tim_heap_release_stale(struct tim_heap_thread *own, uintptr_t address)
{
    struct tim_block_facts block;
    if (tim_block_take(address, &block))
        tim_heap_release_entered(own, block);
}

TIM_COLD void tim_heap_count_without_ledger(struct tim_thread *self, const void *block, size_t size,
                                            enum tim_heap_function function)
{
    if (tim_heap_list_block(NULL, (uintptr_t) block, size))
        tim_ledger_share((int64_t) size);
    tim_heap_charge_without_ledger(self, function, block ? size : 0);
}
