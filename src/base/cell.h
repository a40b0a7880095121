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

TIM_INLINE double tim_cell_squares_with(const struct tim_cell *cell, double lap)
{
    double distance = lap - cell->first;
    return cell->squares + distance * distance;
}

/* The same for a whole lap below 2^52 in a cell of whole laps, without an inexact operation, which
 * would raise the host's flag or spring its trap. False, rarely, if that cannot be done. */
TIM_INLINE bool tim_cell_squares_quietly(const struct tim_cell *cell, double lap, double *squares)
{
    double distance = __builtin_fabs(lap - cell->first);
    if (TIM_LIKELY(distance < 0x1p26 && cell->squares < 0x1p52)) {
        *squares = cell->squares + distance * distance;
        return true;
    }
    /* From 2^52 on, the square is added to the mantissa, in steps of its last bit. */
    uint64_t bits;
    memcpy(&bits, &cell->squares, sizeof bits);
    uint64_t exponent = bits >> 52;
    uint64_t shift = exponent - (1023 + 52);
    uint64_t whole = (uint64_t) (int64_t) distance;
    if (TIM_LIKELY(shift < 64 && whole >> 31 == 0)) {
        bits += ((whole * whole * 2 >> shift) + 1) / 2;
    } else if (shift <= 100 && whole >> 52 == 0) {
        unsigned __int128 steps = (((unsigned __int128) whole * whole * 2 >> shift) + 1) / 2;
        bits += (uint64_t) TIM_MIN(steps, UINT64_C(1) << 52);
    } else {
        return false;
    }
    if (bits >> 52 != exponent)
        return false;
    memcpy(squares, &bits, sizeof bits);
    return true;
}

/* Everything but the sum. */
TIM_INLINE void tim_cell_add(struct tim_cell *cell, double lap, double squares)
{
    cell->min = cell->min < lap ? cell->min : lap;
    cell->max = cell->max > lap ? cell->max : lap;
    cell->squares = squares;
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
