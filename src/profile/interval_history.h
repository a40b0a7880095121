/* What one cell had at the edges of a timeline. Only this folder looks inside. */
#ifndef TIM_PROFILE_INTERVAL_HISTORY_H
#define TIM_PROFILE_INTERVAL_HISTORY_H

#include "profile/totals.h"

struct tim_cell_history {
    const struct tim_process *process;
    const struct tim_image_series *series; /* may be NULL */
    struct tim_mark final; /* as the merge read it, so that the intervals add up to the row */
    double first;
    double scale;
    uint32_t type;
    uint32_t cleared_at;
    uint32_t next; /* of the same row and column */
};

/* Of cell `number` of a node, which was read as `cell` and `sequence`. It is of whole numbers and
 * has the scale 1 until the caller says otherwise. */
struct tim_cell_history tim_history_of(const struct tim_process *process, uint32_t node,
                                       uint32_t number, const struct tim_cell *cell,
                                       uint64_t sequence, uint32_t cleared_at);
/* Lists it among those of a row's column, for series. False without memory. */
bool tim_history_keep(struct tim_totals *totals, struct tim_column_total *column,
                      const struct tim_cell_history *history);

/* Where a time lies in the life of a process. */
enum tim_moment {
    TIM_BEFORE_START,
    TIM_AT_EDGE,
    TIM_BETWEEN_EDGES,
    TIM_AFTER_END,
};

/* Sets *edge for TIM_AT_EDGE. */
enum tim_moment tim_process_moment(const struct tim_process *process, int64_t time_ns,
                                   const struct tim_image_edge **edge);

/* The laps that ended between two of the timeline's edges, with NAN for each statistic that is
 * unknown. False if even their number is. */
bool tim_history_laps(const struct tim_cell_history *history, const struct tim_timeline *timeline,
                      size_t from, size_t to, struct tim_column_total *laps);
/* Whether the timeline, which may be empty, includes the end of the process, and so its open
 * laps. */
bool tim_timeline_has_end_of(const struct tim_timeline *timeline,
                             const struct tim_process *process);

#endif
