/* One component inside one meter: its state, its laps, and what each operation means for it. */
#ifndef TIM_RECORD_INSTANCE_H
#define TIM_RECORD_INSTANCE_H

#include <timemory/component.h>

#include "os/compiler.h"

/* What a value's total is made from, where adding it up is not enough. */
struct tim_sums {
    double amount;
    double per;
};

struct tim_instance {
    struct timemory_instance shown; /* first, so that a user's pointer leads back here */
    struct tim_meter *meter;
    struct tim_instance *next; /* in the order listed, or made */
    struct tim_instance *next_to_start;
    struct tim_instance *next_to_stop;

    union timemory_number *totals;
    struct tim_sums *sums;
    int64_t *start; /* readings, or for a component that records, its numbers */
    int64_t *stop;
    uint64_t start_tick;

    int read_error; /* of the latest reading */
    uint32_t size;
    uint32_t first_cell; /* in the meter's node; TIM_NO_CELL if it has no part in that */
    bool enabled;
    bool is_unlisted; /* a setting has added it to a bundle, whose user does not see it */
    bool has_sample;  /* in its totals */
    bool chosen;      /* for the start or stop that is under way */

    /* secondary.c */
    bool takes_rows; /* not in `create` or `destroy`, which run for each row too */
    uint8_t level;   /* 0 for a member, 1 for its secondary rows, and so on */
    struct tim_label *row_label;
    struct tim_instance *first_row;
    struct tim_instance *last_row;
    struct tim_instance *rows;        /* the same ones, as a tree that branches on their hashes */
    struct tim_instance *branches[2]; /* of the tree that this row is in */
};

#define TIM_NO_CELL UINT32_MAX

static inline struct tim_instance *tim_instance_of(const struct timemory_instance *shown)
{
    return (struct tim_instance *) shown;
}

static inline bool tim_is_elapsed(const struct timemory_component *component)
{
    return component->value_count > 0 && component->values[0].rule == TIMEMORY_RULE_ELAPSED;
}

/* NULL without memory. */
struct tim_instance *tim_instance_create(const struct timemory_component *component,
                                         struct tim_meter *meter, const char *label,
                                         uint32_t scope);
void tim_instance_destroy(struct tim_instance *instance);
void tim_instance_reset(struct tim_instance *instance);

struct tim_arguments {
    const struct timemory_argument *items;
    size_t count;
};

/* Does nothing if the hook is NULL. */
void tim_instance_call(struct tim_instance *instance, timemory_hook hook,
                       struct tim_arguments arguments);

/* `previous` has just done the same, and may have taken the reading that this one needs. */
void tim_instance_start(struct tim_instance *instance, const struct tim_instance *previous,
                        struct tim_arguments arguments);
void tim_instance_stop(struct tim_instance *instance, const struct tim_instance *previous,
                       struct tim_arguments arguments);
/* Turns what was read at both ends into the lap's `value`. */
void tim_instance_evaluate(struct tim_instance *instance, uint64_t now);
/* False, after a warning, if the lap has failed. */
bool tim_instance_check_lap(struct tim_instance *instance);
/* Adds `value` to the totals. */
void tim_instance_count_lap(struct tim_instance *instance);
/* What a timeline shows of a lap that has just ended: the reading then, or else the lap's value.
 * The changes of nested regions overlap, while readings make one curve. */
union timemory_number tim_instance_level(const struct tim_instance *instance, uint32_t value);
/* The two changes that a ratio's lap is made of. */
void tim_instance_ratio_parts(const struct tim_instance *instance, uint32_t value,
                              int64_t parts[2]);

/* Any operation but START and STOP, which the meter orders. */
void tim_instance_apply(struct tim_instance *instance, int operation,
                        struct tim_arguments arguments);
void tim_instance_combine(struct tim_instance *instance, const struct tim_instance *other,
                          int sign);

#endif
