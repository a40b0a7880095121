/* What is inside a bundle and a bundle's type. Every copy of the library reads these in its inlined
 * path, so like struct tim_core they are an interface between releases. */
#ifndef TIM_API_BUNDLE_H
#define TIM_API_BUNDLE_H

#include <timemory/bundle.h>

#include "record/meter.h"

/* A type's `key`. */
struct tim_bundle_plan {
    const int *tag_is_off;
    /* The generation in the upper half, and in the lower the set that the inlined path can measure
     * such a bundle with, or TIM_NO_SET. */
    uint64_t fast;
    uint64_t options;
    bool follows_thread; /* it has the thread's current components, rather than `numbers` */
    uint32_t count;
    uint8_t numbers[];
};

/* A bundle that only begins and ends needs no body, and gets one if anything else is asked of it.
 */
struct __attribute__((may_alias)) tim_bundle {
    struct tim_bundle_body *body;
    struct tim_bundle_plan *plan; /* NULL if it was never initialized, or has been destroyed */
    struct tim_label *label;      /* set while `record` is open and no body has taken it over */
    uint64_t record;
};

struct tim_bundle_body {
    struct tim_meter meter; /* first, so that a member's meter leads back here */
    struct tim_bundle_plan *plan;
    struct tim_label *label;
    struct tim_selection members;
    struct tim_lineup *lineup; /* of `members`; NULL until it is needed */
    struct tim_thread *owner;  /* while it is pushed */
    uint64_t record;
    bool inert;
    bool is_operating;
};

_Static_assert(sizeof(struct tim_bundle) <= sizeof(struct timemory_bundle), "a bundle has grown");

/* NULL without memory, or after a warning if the type is wrong. */
struct tim_bundle_plan *tim_bundle_plan_of(struct timemory_bundle_type *type);
/* Works out `fast` for the claimed thread's generation. */
void tim_bundle_plan_update(struct tim_thread *self, struct tim_bundle_plan *plan);

/* The body, which is made if need be. NULL for an empty bundle, or without memory. */
struct tim_bundle_body *tim_bundle_body(struct timemory_bundle *bundle);
/* See timemory/unstable.h. */
void tim_bundle_destroy_at(struct timemory_bundle *bundle, uint64_t tick);
/* On stdout. */
void tim_bundle_print(struct tim_bundle_body *body);

/* Whether this thread, which is claimed or NULL, may change it. */
bool tim_bundle_is_ours(const struct tim_thread *self, struct tim_bundle_body *body);
/* A hook is running, so the members are half way through a step. */
static inline bool tim_bundle_is_busy(const struct tim_bundle_body *body)
{
    return body->is_operating || body->meter.is_changing;
}
/* Tests the switches of its members, as every operation that measures does. */
void tim_bundle_enable_members(struct tim_bundle_body *body);
void tim_bundle_pop(struct tim_thread *self, struct tim_bundle_body *body, uint64_t now);

#endif
