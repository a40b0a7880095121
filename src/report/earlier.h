/* TIMEMORY_DIFF_OUTPUT: a view of what has changed since the run that wrote a 3.3 file. */
#ifndef TIM_REPORT_EARLIER_H
#define TIM_REPORT_EARLIER_H

#include "report/view.h"

struct tim_earlier {
    struct tim_profile profile;
    struct tim_tree tree;
    uint32_t *rows; /* for each of the view's */
};

/* Makes the view one of differences, without the rows that either run lacks. False if there is no
 * earlier file, or after a warning. Close `earlier` either way, after the view's last use. */
bool tim_earlier_open(struct tim_earlier *earlier, struct tim_view *view, const char *folder,
                      const char *prefix);
void tim_earlier_close(struct tim_earlier *earlier);

#endif
