/* The inlined path: a region that measures only elapsed time, in a node that exists, ended in
 * order. It does exactly what region.c would, with no lock, atomic update, call or division. Each
 * function that returns false has changed nothing. The thread is claimed. */
#ifndef TIM_RECORD_FAST_H
#define TIM_RECORD_FAST_H

#include "base/padded.h"
#include "record/lap.h"
#include "record/node.h"
#include "record/parent.h"
#include "record/trace.h"

/* The node that followed last time, if it is of the right set. Its name is still to be checked. */
TIM_INLINE struct tim_node *tim_fast_guess(const struct tim_thread *self, uint32_t set)
{
    struct tim_node *node = *self->guess;
    return TIM_LIKELY((intptr_t) node > 0 && node->set == set) ? node : NULL;
}

/* A successor becomes the guess only when it has followed twice running, and until then is kept
 * with its bits inverted. Checking a wrong guess costs two cache misses where names come in random
 * order. The buckets of such a node are likely to be out of the cache as well. */
TIM_INLINE void tim_fast_learn(struct tim_thread *self, struct tim_node *node)
{
    struct tim_node *candidate = (struct tim_node *) ~(uintptr_t) node;
    *self->guess = *self->guess == candidate ? node : candidate;
    uint32_t bucket = tim_key_of_positive(node->cells[0].cell.last) - node->first_key;
    __builtin_prefetch((const void *) ((uintptr_t) node->spread + sizeof *node->spread +
                                       bucket * sizeof node->spread->items[0]));
}

/* With the length known, the usual label is two words, and needs no branch on its alignment. */
TIM_INLINE bool tim_fast_label_is(const struct tim_label *label, const char *text, size_t length)
{
    if (TIM_UNLIKELY(length < 8 || length > 16))
        return tim_label_is(label, text);
    return !((label->length ^ length) | (tim_hash_load(text, 8) ^ tim_hash_load(label->text, 8)) |
             (tim_hash_load(text + length - 8, 8) ^ tim_hash_load(label->text + length - 8, 8)));
}

TIM_INLINE bool tim_fast_is_child(const struct tim_thread *self, const struct tim_node *node,
                                  uint32_t set)
{
    return node->parent == self->cursor && node->set == set;
}

/* The top bits of this product keep the rows of a table of names apart. */
TIM_INLINE struct tim_index_entry *tim_fast_address_entry(const struct tim_thread *self,
                                                          const char *text)
{
    uint64_t key = (uintptr_t) text + (uintptr_t) self->cursor * 9;
    return &self->by_address[key * UINT64_C(0x9e3779b97f4a7c15) >> self->address_shift];
}

/* For when the first guess was wrong. `text` is not NULL. */
TIM_INLINE struct tim_node *tim_fast_guess_again(const struct tim_thread *self, const char *text,
                                                 uint32_t set)
{
    struct tim_index_entry entry = *tim_fast_address_entry(self, text);
    return TIM_LIKELY(entry.node && tim_label_is(entry.label, text) &&
                      tim_fast_is_child(self, entry.node, set))
               ? entry.node
               : NULL;
}

TIM_INLINE struct tim_node *tim_fast_find(struct tim_thread *self, const char *text, uint32_t set)
{
    size_t length = tim_cpu_text_length(text);
    struct tim_index_entry entry;
    TIM_FOR_CANDIDATES(entry, self, self->cursor, tim_hash_text(text, length)) {
        if (TIM_LIKELY(tim_fast_label_is(entry.label, text, length) &&
                       tim_fast_is_child(self, entry.node, set))) {
            *tim_fast_address_entry(self, text) = entry;
            return entry.node;
        }
    }
    return NULL;
}

TIM_INLINE struct tim_node *tim_fast_find_span(struct tim_thread *self, const char *text,
                                               size_t length)
{
    struct tim_index_entry entry;
    TIM_FOR_CANDIDATES(entry, self, self->cursor, tim_hash_text(text, length)) {
        if (TIM_LIKELY(tim_label_is_span(entry.label, text, length) &&
                       tim_fast_is_child(self, entry.node, self->fast_set)))
            return entry.node;
    }
    return NULL;
}

TIM_INLINE struct tim_node *tim_fast_find_label(struct tim_thread *self,
                                                const struct tim_label *label)
{
    struct tim_index_entry entry;
    TIM_FOR_CANDIDATES(entry, self, self->cursor, label->hash) {
        if (TIM_LIKELY(entry.label == label && tim_fast_is_child(self, entry.node, self->fast_set)))
            return entry.node;
    }
    return NULL;
}

TIM_INLINE bool tim_fast_open(struct tim_thread *self, struct tim_node *node, enum tim_kind kind,
                              bool learn)
{
    struct tim_frame *frame = self->top + 1;
    struct tim_slot *slot = frame->slot;
    if (TIM_UNLIKELY(!slot) ||
        (TIM_UNLIKELY(TIM_LOAD(node->parent->watched)) && !tim_parent_is_settled(self, node)))
        return false;
    if (learn)
        tim_fast_learn(self, node);
    frame->key = self->next_key | kind;
    frame->node = node;
    self->top = frame;
    self->guess = &node->first_guess;
    TIM_PUBLISH(self->cursor, node);
    tim_slot_open(slot, node, tim_cpu_counter());
    return true;
}

/* Whether the innermost region is of this kind and was opened as above. */
TIM_INLINE bool tim_fast_can_close(const struct tim_thread *self, enum tim_kind kind)
{
    return TIM_LIKELY((self->top->key & (TIM_KEY_KIND | TIM_KEY_GENERAL)) == kind);
}

TIM_INLINE bool tim_fast_close(struct tim_thread *self, uint64_t now)
{
    struct tim_frame *frame = self->top;
    struct tim_node *node = frame->node;
    struct tim_node *left = self->cursor; /* another node, if an outer region has ended early */
    struct tim_slot *slot = frame->slot;
    struct tim_cell *cell = &node->cells[0].cell;
    int64_t ticks = (int64_t) (now - slot->tick);
    uint32_t bucket = tim_key_of_positive(cell->last) - node->first_key;
    if (TIM_UNLIKELY(bucket >= TIM_BUCKETS || (uint64_t) ticks >> 52 || TIM_LOAD(left->watched)))
        return false;
    double squares;
    if (TIM_UNLIKELY(!tim_cell_squares_quietly(cell, (double) ticks, &squares)))
        return false;
    if (TIM_UNLIKELY(self->events)) {
        if (TIM_UNLIKELY(tim_trace_is_full(self->events)))
            return false;
        tim_trace_put(self->events, (struct tim_event){ slot->tick, { now }, node->id, 0 });
    }

    node->spread->items[bucket].count++;
    uint64_t sum = cell->sum.whole;
    uint64_t sequence = tim_lap_begin_update(&node->cells[0]);
    cell->sum.whole = sum + (uint64_t) ticks;
    tim_cell_add(cell, (double) ticks, squares);
    tim_lap_end_update(&node->cells[0], sequence);
    tim_slot_close(slot, now);

    self->top = frame - 1;
    self->guess = &left->next_guess;
    TIM_PUBLISH(self->cursor, left->parent);
    return true;
}

#endif
