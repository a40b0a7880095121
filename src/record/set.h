/* From the components that a program asks for to a plan for measuring them. Both kinds of object
 * are made once, shared by all threads and never freed. */
#ifndef TIM_RECORD_SET_H
#define TIM_RECORD_SET_H

#include "components/registry.h"
#include "record/store.h"

/* One call of a `read` function. */
struct tim_source {
    int (*read)(int64_t *readings);
    uint32_t at; /* where its status goes in a lap's readings; what it reads follows */
    uint32_t count;
    int32_t start_priority;
    int32_t stop_priority;
};

struct tim_set_member {
    const struct timemory_component *component;
    uint16_t number;
    uint32_t at; /* its source's, if it has a `read` */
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
    uint32_t stored_in_epoch;
    uint32_t cells;
    uint32_t readings; /* words for one end of a lap */
    uint32_t member_count;
    uint32_t source_count;
    struct tim_set_member *members;
    struct tim_source *start_order;
    struct tim_source *stop_order;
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

/* Makes sure that the profile describes the set. False without memory. */
bool tim_set_store(struct tim_set *set, struct tim_appender *appender);

/* Warns about each TIMEMORY_<LABEL>_ENABLED that names no component. */
void tim_sets_check_switches(void);

#endif
