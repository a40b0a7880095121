/* One process's intervals, checked and indexed. Only this folder looks inside. */
#ifndef TIM_PROFILE_INTERVAL_IMAGE_H
#define TIM_PROFILE_INTERVAL_IMAGE_H

#include "profile/interval_format.h"
#include "profile/scan.h"

struct tim_image_edge {
    int64_t time_ns;
    uint32_t place;
    bool is_whole; /* a cell without a series had no laps */
};

struct tim_image_series {
    uint64_t key; /* node << 32 | cell */
    const struct tim_mark *marks;
    size_t count;
};

/* All zero if the process kept none. */
struct tim_image_intervals {
    int64_t length_ns;
    struct tim_image_edge *edges; /* by time */
    size_t edge_count;
    struct tim_image_series *series; /* by key */
    size_t series_count;
};

/* For the reader of images, with its conventions. `changing` says that the process may still be
 * writing. */
int tim_intervals_read(struct tim_image_intervals *intervals, const struct tim_scan *start,
                       bool changing, struct tim_arena *arena, const char **damage);
/* Both NULL if there is none. */
const struct tim_image_edge *tim_intervals_edge(const struct tim_image_intervals *intervals,
                                                int64_t time_ns);
const struct tim_image_series *tim_intervals_series(const struct tim_image_intervals *intervals,
                                                    uint32_t node, uint32_t cell);

/* For compaction: copies a series without the marks at its end that are zero. Returns the size. */
size_t tim_series_copy(void *to, const struct tim_scan *scan);

#endif
