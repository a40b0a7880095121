/* The instances that measure together under one label: a bundle, or a region that needs more than
 * the clock. `self` is the claimed thread; it may be NULL for a meter that is not in the tree. */
#ifndef TIM_RECORD_METER_H
#define TIM_RECORD_METER_H

#include "record/instance.h"
#include "record/thread.h"

struct tim_meter {
    struct tim_instance *first;
    struct tim_instance *first_to_start;
    struct tim_instance *first_to_stop;
    const char *label;
    uint32_t scope;
    uint32_t running; /* how many are */
    bool is_changing; /* a start or a stop is under way */
    bool has_bundle;
    uint16_t size; /* of the block that it is the start of */

    /* While it is in a frame. Without a node it measures, but its laps are not stored. A bundle
     * and its frame each clear `pushed` to let go, and the one that finds it clear frees it. */
    bool pushed;
    struct tim_node *node;
    struct tim_slot *slot;
    const struct tim_set *attached_set; /* of the latest node, which the members' cells are in */

    /* The set of a region's meter, if only the recorder ever sees its members. Then they need no
     * totals, and can serve the thread's next region as they are. */
    const struct tim_set *unseen_set;
    struct tim_meter *next_spare;
};

/* Adds a member at the end, unless it is there. NULL without memory. */
struct tim_instance *tim_meter_add(struct tim_thread *self, struct tim_meter *meter,
                                   const struct timemory_component *component);
struct tim_instance *tim_meter_find(const struct tim_meter *meter,
                                    const struct timemory_component *component);
void tim_meter_destroy(struct tim_meter *meter);

/* For a region: a meter with all the set's members. NULL without memory. */
struct tim_meter *tim_meter_create(struct tim_thread *self, const struct tim_set *set,
                                   const char *label);
/* The frame's node, if it has one, takes the meter's laps until it is detached. */
void tim_meter_attach(struct tim_meter *meter, struct tim_frame *frame);
/* Stops what is running. The meter is freed unless a bundle still has it. */
void tim_meter_detach(struct tim_thread *self, struct tim_meter *meter, uint64_t now);

/* One member, or with NULL all that are enabled. `now` is when the stop was asked for. */
void tim_meter_start(struct tim_thread *self, struct tim_meter *meter, struct tim_instance *only,
                     struct tim_arguments arguments);
void tim_meter_stop(struct tim_thread *self, struct tim_meter *meter, struct tim_instance *only,
                    struct tim_arguments arguments, uint64_t now);

#endif
