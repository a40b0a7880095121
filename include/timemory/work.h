/* For the roofline, where the processor's counters cannot say what a region did. */
#ifndef TIMEMORY_WORK_H
#define TIMEMORY_WORK_H

#include "timemory/linkage.h"

TIMEMORY_BEGIN_DECLARATIONS

/* Adds to `declared_work` in the calling thread's innermost open region, and so in those around it.
 * `operations` are floating-point ones, and `bytes` are those moved to and from memory.
 * Unless both are from 0 to 1e30, nothing is added, with one warning.
 * Threads and signals: as in <timemory/library.h>. */
TIMEMORY_FUNCTION(void, timemory_declare_work, (double operations, double bytes), return )

TIMEMORY_END_DECLARATIONS

#endif
