/* The recorder's clock: the cycle counter where it can be trusted, else monotonic nanoseconds. */
#ifndef TIM_RECORD_TICKS_H
#define TIM_RECORD_TICKS_H

#include "os/clock.h"
#include "os/cpu.h"

/* Fixed by tim_ticks_start, for the life of the process. */
extern TIM_HIDDEN bool tim_ticks_are_cycles;

void tim_ticks_start(void);

TIM_INLINE uint64_t tim_ticks(void)
{
    return TIM_LOAD(tim_ticks_are_cycles) ? tim_cpu_counter()
                                          : (uint64_t) tim_clock_ns(CLOCK_MONOTONIC);
}

/* A clock that stepped back gives 0. */
TIM_INLINE uint64_t tim_ticks_between(uint64_t start, uint64_t stop)
{
    return (int64_t) (stop - start) > 0 ? stop - start : 0;
}

/* Nanoseconds per tick. Nothing waits to measure this: it comes from comparing the two clocks
 * whenever somebody asks, and is the more exact the longer the process has run. */
double tim_ticks_measure_rate(void);
/* Whether the time since the start has doubled since then. Cheap. */
bool tim_ticks_rate_is_stale(uint64_t now);
/* The rate, measured again only if it is stale. */
double tim_ticks_rate(uint64_t now);

/* About what one region's begin and end cost, in ticks. */
double tim_ticks_per_region(void);

#endif
