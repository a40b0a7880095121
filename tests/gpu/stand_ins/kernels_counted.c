/* The kernels of hardware/programs/counters.cu: 100 FMAs or 10 bytes take a nanosecond. */
#include "counted.h"

static void multiply(struct sim_work *work, int note)
{
    uint64_t rounds = *(const uint64_t *) work->arguments[0];
    work->notes[note] = rounds * work->grid[0] * work->block[0];
    work->ns = work->notes[note] / 100;
}

static void doubles(struct sim_work *work)
{
    multiply(work, SIM_DOUBLE_FMAS);
}

static void singles(struct sim_work *work)
{
    multiply(work, SIM_SINGLE_FMAS);
}

static void halves(struct sim_work *work)
{
    multiply(work, SIM_HALF_FMAS);
}

static void copy(struct sim_work *work)
{
    work->notes[SIM_BYTES_COPIED] = *(const uint64_t *) work->arguments[0];
    work->ns = work->notes[SIM_BYTES_COPIED] / 10;
}

SIM_KERNEL_NAMED("counted_doubles", doubles)
SIM_KERNEL_NAMED("counted_singles", singles)
SIM_KERNEL_NAMED("counted_halves", halves)
SIM_KERNEL_NAMED("counted_copy", copy)
