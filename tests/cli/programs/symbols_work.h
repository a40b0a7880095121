/* Uses CPU time in whichever function it is written in, with few calls out of it. */
#ifndef SYMBOLS_WORK_H
#define SYMBOLS_WORK_H

#include <time.h>

#define APART __attribute__((noinline))
#define INLINED static inline __attribute__((always_inline))

#define WORK(milliseconds)                                                                 \
    for (clock_t end = clock() + (milliseconds) * (CLOCKS_PER_SEC / 1000); clock() < end;) \
        for (volatile int turn = 0; turn < 500000;)                                        \
    (turn = turn + 1)

/* After a call, so that it does not become a jump. */
#define STAY() __asm__ volatile("")

#endif
