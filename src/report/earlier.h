/* TIMEMORY_DIFF_OUTPUT: a view of what has changed since the run that wrote a 3.3 file. */
#ifndef TIM_REPORT_EARLIER_H
#define TIM_REPORT_EARLIER_H

#include "report/view.h"

/* Makes the view, which has one row for each path, one of differences, without the rows that
 * either run lacks. False if there is no earlier file, or after a warning. `earlier` is empty; free
 * it either way, after the view's last use. One thread at a time. */
bool tim_earlier_subtract(struct tim_view *view, struct tim_tree *earlier,
                          const char *output_folder);

#endif
