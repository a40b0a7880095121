/* The records of statistics per interval, which docs/file-format.md specifies. They hold what each
 * cell had at a series of moments, the edges. So an interval is a difference, two intervals merge
 * when the edge between them is dropped, and all of them add up to the cell. */
#ifndef TIM_PROFILE_INTERVAL_FORMAT_H
#define TIM_PROFILE_INTERVAL_FORMAT_H

#include "profile/format.h"

/* An edge is read within this part of the distance to the next, or not at all. */
#define TIM_EDGE_TOLERANCE 4
#define TIM_SOME_SERIES_REFUSED UINT64_MAX

struct tim_edge {
    int64_t time_ns; /* CLOCK_REALTIME; 0 while the place is free or being filled */
    uint64_t series; /* how many it takes to cover each cell that had laps */
};

struct tim_intervals_record {
    uint32_t tag;
    uint32_t unused;
    int64_t length_ns;
    struct tim_edge edges[]; /* in no order */
};

/* A cell at an edge. */
struct tim_mark {
    uint64_t sequence; /* if odd, the last three may include a lap that the sum does not */
    union tim_amount sum;
    double min;
    double max;
    double squares;
    uint32_t clearings; /* of its tree */
    /* Written first and copied last, so that a copy of a running process can tell a mark that was
     * overwritten after its edges were copied. */
    uint32_t edge_number;
};

struct tim_series_record {
    uint32_t tag;
    uint32_t node;
    uint32_t cell;
    uint32_t unused;
    struct tim_mark marks[]; /* in the places of the edges; those that are left off are zero */
};

static inline struct tim_mark tim_mark_of(const struct tim_cell *cell, uint64_t sequence,
                                          uint32_t clearings)
{
    return (struct tim_mark){ .sequence = sequence,
                              .clearings = clearings,
                              .sum = cell->sum,
                              .min = cell->min,
                              .max = cell->max,
                              .squares = cell->squares };
}

static inline uint32_t tim_edge_number(int64_t time_ns, int64_t length_ns)
{
    return (uint32_t) (time_ns / length_ns);
}

_Static_assert(sizeof(struct tim_intervals_record) == 16 && sizeof(struct tim_edge) == 16 &&
                   sizeof(struct tim_series_record) == 16 && sizeof(struct tim_mark) == 48,
               "the released layout has changed");

#endif
