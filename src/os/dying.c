#include "os/dying.h"

#include "os/clock.h"
#include "os/compiler.h"
#include "os/syscall.h"

/* The process id in the upper half, so that a child does not inherit it, and the thread's below. */
static uint64_t reporter;

static uint64_t this_thread(void)
{
    return (uint64_t) getpid() << 32 | (uint32_t) syscall(SYS_gettid);
}

static bool is_of_this_process(uint64_t thread)
{
    return thread && thread >> 32 == (uint64_t) getpid();
}

bool tim_dying_begin(void)
{
    uint64_t seen = TIM_ACQUIRE(reporter);
    return !is_of_this_process(seen) && TIM_REPLACE(reporter, &seen, this_thread());
}

bool tim_is_dying(void)
{
    return is_of_this_process(TIM_ACQUIRE(reporter));
}

bool tim_dying_is_this_thread(void)
{
    return tim_is_dying() && TIM_ACQUIRE(reporter) == this_thread();
}

void tim_dying_stand_aside(void)
{
    while (tim_is_dying() && !tim_dying_is_this_thread())
        tim_clock_sleep(TIM_NS_PER_SECOND);
}
