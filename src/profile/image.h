/* One process's image, checked and indexed. Only this folder looks inside. */
#ifndef TIM_PROFILE_IMAGE_H
#define TIM_PROFILE_IMAGE_H

#include "profile/format.h"
#include "profile/interval_image.h"
#include "profile/profile.h"

struct tim_image_member {
    const struct timemory_component *component; /* one of the profile's */
    uint32_t first_cell;
    uint32_t cleared_at;
    uint32_t id; /* of the component, in this image */
};

struct tim_image_set {
    uint16_t scope;
    uint16_t max_depth;
    uint32_t cells;
    uint32_t count;
    struct tim_image_member members[];
};

struct tim_image_node {
    /* NULL if there is no such node, or it is too deep, or something that it refers to was made
     * after we began to read. Then nothing else here counts. */
    const struct tim_node_head *head;
    uint32_t parent; /* resolved */
    uint32_t tree;
    uint32_t running; /* index into the image's `running`; entry 0 is all zero */
    uint32_t depth;
    bool folded; /* an event's node that is too deep: its laps belong to the row of `parent` */
};

struct tim_image_running {
    uint32_t laps;
    double ticks;
};

struct tim_image_spread {
    const struct tim_spread_record *record;
    size_t size;
};

#define TIM_DEVICES UINT32_MAX /* in place of a tree */

struct tim_image_events {
    const struct tim_events_record *record;
    size_t size;
    uint32_t tree;
};

/* The arrays are indexed by id. */
struct tim_image {
    struct tim_span mapping; /* what to unmap, if it came from a file */
    const char *path;        /* of that file */
    uint64_t inode;
    bool is_embedded; /* in a merged file, whose mapping it shares */
    bool has_intervals;
    struct tim_summary_row *summary_rows;
    size_t summary_row_count;
    struct tim_file_header header;
    struct tim_image_node *nodes;
    uint32_t node_limit;
    uint32_t *clearings; /* of each tree */
    uint32_t tree_limit;
    struct tim_label **labels; /* each one's `note` is a number of its own, from 1 */
    uint32_t label_limit;
    struct tim_address **addresses; /* by label; NULL if there are none */
    uint32_t last_text;
    struct tim_image_set **sets;
    uint32_t set_limit;
    struct tim_image_running *running;
    struct tim_image_spread *spreads;
    size_t spread_count;
    const struct tim_slot **open_slots; /* in the image, where they may have changed since */
    uint32_t open_slot_count;
    struct tim_image_events *events;
    size_t events_count;
    uint64_t kept_events;
    uint64_t all_events; /* with those that were dropped */
    size_t nodes_seen;   /* in the first pass */
    struct tim_image_intervals intervals;
};

static inline const struct tim_node_cell *tim_image_cells(const struct tim_image *image,
                                                          const struct tim_node_head *head)
{
    return (const void *) ((const char *) (head + 1) + image->header.node_scratch);
}

/* NULL unless the node exists and its label stands for an address. */
static inline const struct tim_address *tim_image_address(const struct tim_image *image,
                                                          uint32_t node)
{
    const struct tim_node_head *head = image->addresses ? image->nodes[node].head : NULL;
    return head ? image->addresses[head->label] : NULL;
}

/* Fills `process` from spans whose header has been checked. Memory comes from the profile's arena.
 * Returns 0, -ENOMEM, or -EBADMSG with *damage saying what is wrong. */
int tim_image_read(struct tim_profile *profile, struct tim_process *process,
                   const struct tim_span *spans, size_t count, const char **damage);

void tim_image_unmap(const struct tim_image *image);

/* Settles each node's parent and depth, and drops or folds those past their set's maximum depth.
 * Returns 0 or -ENOMEM. */
int tim_image_resolve_parents(struct tim_image *image);

#endif
