/* What is behind the `key` of a set and of a slot. Changes are made under tim_lock. */
#ifndef TIM_API_GOTCHA_H
#define TIM_API_GOTCHA_H

#include <timemory/gotcha.h>

#include "base/label.h"
#include "intercept/hook.h"

struct tim_gotcha {
    struct timemory_gotcha *shown;
    struct timemory_gotcha options; /* as they were at its first use */
    struct timemory_bundle_type type;
    struct tim_gotcha_slot *slots; /* the latest first */
    struct tim_labels suppressions;
    size_t starts;
    const void *initializing_thread;
    bool is_configured;
    bool was_waited_for;
    bool is_disabled;
};

struct tim_gotcha_slot {
    unsigned state; /* READY, FILLED and ACTIVE; the fields below it are set before FILLED is */
    bool replaces;
    bool suppresses;
    uint32_t number; /* in order of binding, over all sets */
    struct tim_gotcha *set;
    const char *label;
    void *definition; /* for a wrapper that is called directly; may be NULL */
    struct tim_hook hook;
    struct timemory_gotcha_slot *shown;
    struct tim_gotcha_slot *next;
};

/* Each is made at its first use. NULL after a warning, if it is wrong or there is no memory. */
struct tim_gotcha *tim_gotcha_of(struct timemory_gotcha *shown);
struct tim_gotcha_slot *tim_gotcha_slot_of(struct timemory_gotcha_slot *shown);

/* Whether a struct that begins with its size has all that we know, and only zeros beyond. Warns. */
bool tim_gotcha_understands(const void *given, size_t known, const char *what);
bool tim_gotcha_is_retired(const struct tim_gotcha *set);
/* Whether this thread is running its initializer, which will apply the bindings all at once. */
bool tim_gotcha_is_initializing(const struct tim_gotcha *set);
/* Whether the calling thread's calls are passed on now. */
bool tim_gotcha_is_suppressed(void);

/* TIMEMORY_GOTCHA_READY if the slot is so when it is bound or reverted, or else 0. */
static inline unsigned tim_gotcha_first_ready(const struct tim_gotcha_slot *slot)
{
    return slot->set->shown->default_ready && !slot->suppresses ? TIMEMORY_GOTCHA_READY : 0;
}

/* The calls in between are our own, and errno is kept. */
struct tim_own_calls {
    int error;
};
struct tim_own_calls tim_own_calls_begin(void);
void tim_own_calls_end(struct tim_own_calls calls);

#endif
