/* Finding the moment at which a row's mean lap changed. */
#ifndef TIM_REPORT_FORMATS_CHANGE_H
#define TIM_REPORT_FORMATS_CHANGE_H

#include "profile/intervals.h"

struct tim_change {
    size_t edge;   /* the start of the first interval with laps of the new kind */
    double before; /* the mean of all laps on each side */
    double after;
};

/* The one split that fits best. False unless it is marked: by half or more, with a few intervals on
 * each side, of which nearly all agree. */
bool tim_find_change(const struct tim_interval_figures *series, size_t count,
                     struct tim_change *change);

/* Of the laps in the intervals from `first` up to `end`; NAN if there are none. */
double tim_mean_lap(const struct tim_interval_figures *series, size_t first, size_t end);

#endif
