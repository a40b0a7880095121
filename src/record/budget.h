/* How much memory the recorder may take. */
#ifndef TIM_RECORD_BUDGET_H
#define TIM_RECORD_BUDGET_H

#include "os/compiler.h"

enum tim_need {
    TIM_NEED_ESSENTIAL, /* bounded by the threads and their open regions; never refused */
    TIM_NEED_ROWS,      /* refused at the limit */
    TIM_NEED_INTERVALS, /* may take an eighth of it */
    TIM_NEED_EVENTS,    /* may take a quarter of it */
    TIM_NEED_HISTOGRAMS /* may take half of it, so that they do not crowd out rows */
};

void tim_budget_apply_settings(void);
/* Charges `size` bytes, unless that is refused. Any thread. */
bool tim_budget_take(size_t size, enum tim_need need);
/* The system refused memory, so asking again would only slow the program down. */
void tim_budget_exhaust(void);
/* For a forked child, whose profile starts empty. */
void tim_budget_reset(void);
/* The one warning that rows are being refused. */
void tim_budget_warn(void);

#endif
