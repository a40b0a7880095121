#ifndef TIM_OS_CLOCK_H
#define TIM_OS_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "os/compiler.h"

#define TIM_NS_PER_SECOND INT64_C(1000000000)

/* libc's clock_gettime, or NULL to call it by name. Set before our own calls of it are redirected,
 * as they can be in a static copy of the library. */
extern TIM_HIDDEN int (*tim_clock_original)(clockid_t, struct timespec *);

/* Any of clock_gettime's clocks, in nanoseconds. */
int64_t tim_clock_ns(clockid_t clock);

/* Whether the kernel keeps its own time with the cycle counter. It does so only once it has seen
 * the counter run at a constant rate and agree between processors. */
bool tim_clock_kernel_uses_counter(void);

void tim_clock_sleep(int64_t ns);

/* Calendar time, for strftime. tim_clock_utc takes no lock. tim_clock_local takes libc's
 * time-zone lock, which a fork can leave held for ever, so a forked child reuses the offset that
 * its parent last saw, or UTC; it returns the zone's name. */
void tim_clock_utc(int64_t epoch_ns, struct tm *out);
const char *tim_clock_local(int64_t epoch_ns, struct tm *out);

#endif
