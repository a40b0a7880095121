/* A run's intervals, and each row's figures in them. A lap belongs to the interval in which it
 * ended. */
#ifndef TIM_PROFILE_INTERVALS_H
#define TIM_PROFILE_INTERVALS_H

#include "profile/tree.h"

/* After the last file was added: fills the profile's `timeline` with the edges that all its
 * processes share, and trees merged from then on have series. Returns 0, -ENOMEM, -ENOENT if no
 * process kept intervals, or -EXDEV if there are several runs, which have no time in common. */
int tim_profile_align_intervals(struct tim_profile *profile);

/* Narrows the timeline, and so all trees merged from then on, to the edges nearest to these seconds
 * since the start, but to one interval at least. `from` is less than `to`. False, with nothing
 * changed, if the run had ended by `from`. */
bool tim_profile_select_span(struct tim_profile *profile, double from, double to);

/* Seconds since the start of the run. Interval i lies between edges i and i + 1. */
static inline double tim_edge_seconds(const struct tim_timeline *timeline, size_t edge)
{
    return (double) (timeline->edges[edge] - timeline->origin_ns) / 1e9;
}

struct tim_interval_figures {
    uint64_t count;
    /* The totals and the statistics of laps; NAN for what is unknown. Not `self`, `slowest`,
     * `threads` or `open_at_least`. */
    struct tim_figures figures;
};

/* Fills an item for each of the timeline's intervals. False if the recorder had no memory for this
 * row's history. */
bool tim_tree_series(const struct tim_tree *tree, uint32_t row, uint32_t value,
                     struct tim_interval_figures *series);

#endif
