/* Rows for events that are not regions, such as calls of `malloc` or `write`. They hang below the
 * thread's current place, and open no frame and move no cursor.
 *
 * Their component has the flag TIM_SUMS_UPWARDS and no value with the rule ELAPSED. In its
 * reports every row above a lap, be it a region or a part of the path, includes that lap. Listed in
 * a bundle or a region it is a marker: its hooks run, but it takes no laps there.
 *
 * The thread is claimed. errno may change. */
#ifndef TIM_RECORD_CHARGE_H
#define TIM_RECORD_CHARGE_H

#include "base/merge_rule.h"
#include "record/lap.h"

/* One for each component, shared by all threads: `static struct tim_charger x = { &component };` */
struct tim_charger {
    const struct timemory_component *component;
    uint64_t resolved; /* as in a tim_lineup */
};

/* The row at the end of `path`, whose `length` labels (from tim_name_intern; at least one) go from
 * the outermost inwards. It is made if need be; if it exists, each label costs one look-up.
 * In a flat profile the path starts at the top. Past the limit on depth or memory, the row is an
 * ancestor or the overflow row.
 * NULL while paused, if the component is switched off, or without memory.
 *
 * On the main thread, and on any other while `self->cursor->label` is not NULL, the answer holds
 * as long as `self->cursor`, `self->overflow_levels`, `self->ready_state` and tim_paused do. */
struct tim_node *tim_charge_row(struct tim_thread *self, struct tim_charger *charger,
                                struct tim_label *const *path, size_t length);

/* The same below a node of any thread, or with NULL at the top. */
struct tim_node *tim_charge_row_under(struct tim_thread *self, struct tim_charger *charger,
                                      struct tim_node *place, struct tim_label *const *path,
                                      size_t length);

/* The steps of those two, for laps that are added long after it was decided to take them. A NULL
 * `parent` gives the overflow row. */
bool tim_charge_is_wanted(struct tim_thread *self, struct tim_charger *charger);
struct tim_set *tim_charge_set(const struct timemory_component *component);
struct tim_node *tim_charge_descend(struct tim_thread *self, struct tim_set *set,
                                    struct tim_node *parent, struct tim_label *const *path,
                                    size_t length);

/* Adds one lap, of the component's `value_count` numbers in raw units, to such a row. */
static inline void tim_charge_lap(struct tim_thread *self, struct tim_node *row,
                                  const union timemory_number *values)
{
    tim_lap_add_numbers(self, row, values);
}

static inline void tim_charge(struct tim_thread *self, struct tim_charger *charger,
                              struct tim_label *const *path, size_t length,
                              const union timemory_number *values)
{
    struct tim_node *row = tim_charge_row(self, charger, path, length);
    if (row)
        tim_charge_lap(self, row, values);
}

#endif
