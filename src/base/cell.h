/* The statistics of one value over a node's laps, and the keys of its histogram. */
#ifndef TIM_BASE_CELL_H
#define TIM_BASE_CELL_H

#include <string.h>

#include "os/compiler.h"

union tim_amount {
    uint64_t whole; /* two's complement; unsigned so that it may wrap */
    double real;
};

struct tim_cell {
    union tim_amount sum;
    union tim_amount sum_before; /* what `sum` was, in case the process dies during an update */
    double min;
    double max;
    double first;
    /* The latest lap enters the histogram only when the next one ends. Finding its bucket at once
     * would make the processor wait for the clock. */
    double last;
    /* Of each lap's distance from the first. Squares of the laps themselves would cancel. */
    double squares;
};

TIM_INLINE void tim_cell_begin(struct tim_cell *cell, double lap)
{
    cell->min = cell->max = cell->first = lap;
}

/* Everything but the sum. */
TIM_INLINE void tim_cell_add(struct tim_cell *cell, double lap)
{
    double distance = lap - cell->first;
    cell->min = cell->min < lap ? cell->min : lap;
    cell->max = cell->max > lap ? cell->max : lap;
    cell->squares += distance * distance;
    cell->last = lap;
}

/* A bucket holds the numbers that share an exponent and five bits of mantissa, so its middle is
 * within 1.6 % of each. Keys grow with the numbers. */
#define TIM_KEY_SHIFT 47
#define TIM_LARGEST_KEY 0xffdf

TIM_INLINE uint32_t tim_key_of_positive(double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return (uint32_t) (bits >> TIM_KEY_SHIFT);
}

TIM_INLINE int32_t tim_key_of(double number)
{
    int32_t key = (int32_t) tim_key_of_positive(__builtin_fabs(number));
    return number < 0 ? -key : key;
}

/* The smallest number with this key, which is not negative. */
TIM_INLINE double tim_key_floor(uint32_t key)
{
    uint64_t bits = (uint64_t) key << TIM_KEY_SHIFT;
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

#endif
