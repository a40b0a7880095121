/* From the components that a program asks for to a plan for measuring them. Both kinds of object
 * are made once, shared by all threads and never freed. */
#ifndef TIM_RECORD_SET_H
#define TIM_RECORD_SET_H

#include "components/registry.h"
#include "record/store.h"

struct tim_set_member {
    const struct timemory_component *component;
    uint32_t first_cell;
    uint32_t cells; /* 0 for a marker */
};

struct tim_set_key {
    struct tim_selection selection;
    uint32_t scope;
    uint32_t max_depth;
};

struct tim_set {
    uint64_t hash;
    struct tim_set_key key;
    uint16_t id;
    bool plain;        /* the elapsed time alone, in an ordinary tree: the inlined path can do it */
    bool node_per_lap; /* for a timeline, or a component that wants a row per lap */
    bool reports_elapsed;
    bool has_rows;
    bool has_markers; /* components without a value */
    bool needs_meter;
    bool has_hooks; /* code of a component gets to see its instance */
    uint32_t stored_in_epoch;
    uint32_t cells;
    uint32_t member_count;
    struct tim_set_member *members;
};

/* What was asked for, including components that are unknown, unavailable or switched off. */
struct tim_lineup {
    uint64_t hash;
    struct tim_selection selection;
    uint64_t resolved; /* the generation in the upper half, and the set's id or 0 in the lower */
};

/* These return NULL without memory. */
struct tim_lineup *tim_lineup_of(const struct tim_selection *selection);
struct tim_set *tim_set_of(const struct tim_set_key *key);
/* The set that measures a lineup under this generation's settings; NULL if that is nothing. */
struct tim_set *tim_lineup_resolve(struct tim_lineup *lineup, uint32_t generation);
struct tim_set *tim_set_by_id(uint16_t id);

/* Prepares a component that is switched on, and warns once if it is unavailable. */
bool tim_set_can_measure(const struct timemory_component *component);

/* Makes sure that the profile describes the set. False without memory. */
bool tim_set_store(struct tim_set *set, struct tim_appender *appender);

/* Tells readers that the component has been cleared. The caller holds tim_lock. */
void tim_set_note_clearing(int number, uint32_t clearing);

/* Warns about each TIMEMORY_<LABEL>_ENABLED that names no component, and about misspelt tags. */
void tim_sets_check_switches(void);

#endif
