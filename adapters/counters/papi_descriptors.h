/* PAPI opens its perf events with the lowest numbers, lets them survive exec, and uses the numbers
 * blindly. This finds them, so that they get the same care as our own. It needs the holders' lock.
 */
#ifndef TIM_COUNTERS_PAPI_DESCRIPTORS_H
#define TIM_COUNTERS_PAPI_DESCRIPTORS_H

#include "counters/holders.h"

struct tim_papi_opening {
    uint64_t earlier_id; /* the kernel numbers events in order */
    size_t filler_count;
    int fillers[TIM_FIRST_DESCRIPTOR]; /* they keep PAPI off the low numbers */
};

/* Before PAPI opens events. False if the program is short of descriptors. */
bool tim_papi_opening_begin(struct tim_papi_opening *opening);
/* Gives the new ones to `holder`, oldest first. With `has_overflow`, PAPI has made them
 * close-on-exec itself. */
void tim_papi_opening_end(struct tim_papi_opening *opening, struct tim_holder *holder,
                          bool has_overflow);

#endif
