#include "record/ticks.h"

#include <math.h>

#include "base/log.h"
#include "os/lock.h"
#include "os/system.h"
#include "settings/settings.h"

#define PAIR_ATTEMPTS 3
#define TIMED_READS 8
/* What a region costs beyond its two readings of the clock; see docs/performance.md. */
#define REGION_OVER_READINGS 1.15
/* Time daemons bend the monotonic clock by less than this. */
#define PLAUSIBLE_DRIFT 0.002

struct clock_pair {
    uint64_t tick;
    int64_t ns;
    uint64_t doubt; /* in ticks */
};

bool tim_ticks_are_cycles;

static struct clock_pair origin;
static double rate = 1;
static double rate_doubt = INFINITY; /* as a fraction */
static uint64_t stale_at;

static struct clock_pair read_pair(void)
{
    struct clock_pair best = { .doubt = UINT64_MAX };
    for (int attempt = 0; attempt < PAIR_ATTEMPTS; attempt++) {
        uint64_t before = tim_cpu_counter();
        int64_t ns = tim_clock_ns(CLOCK_MONOTONIC);
        uint64_t doubt = tim_cpu_counter() - before + 1; /* a slow counter may not have moved */
        if (doubt < best.doubt)
            best = (struct clock_pair){ before + doubt / 2, ns, doubt };
    }
    best.doubt += TIM_CYCLES_PER_CLOCK_STEP;
    return best;
}

void tim_ticks_start(void)
{
    const char *counter = TIM_CPU_CLOCKSOURCE;
    int64_t choice = tim_setting_integer(TIM_SETTING_CLOCK);
    if (choice == TIM_CLOCK_COUNTER && !counter)
        tim_warn("TIMEMORY_CLOCK=counter: this processor has none that we can read");
    TIM_STORE(tim_ticks_are_cycles, choice == TIM_CLOCK_AUTO
                                        ? tim_clock_kernel_uses_counter()
                                        : choice == TIM_CLOCK_COUNTER && counter);
    if (tim_ticks_are_cycles)
        origin = read_pair();
    else
        stale_at = UINT64_MAX;
}

double tim_ticks_measure_rate(void)
{
    if (!tim_ticks_are_cycles)
        return 1;
    TIM_QUIET_FLOATS;
    tim_lock();
    struct clock_pair now = read_pair();
    uint64_t ticks = tim_ticks_between(origin.tick, now.tick);
    if (ticks > 0 && now.ns > origin.ns) {
        double measured = (double) (now.ns - origin.ns) / (double) ticks;
        double doubt = ((double) origin.doubt + (double) now.doubt) / (double) ticks;
        /* A larger change means that a clock jumped, as after a suspend or a migration. */
        if (doubt < rate_doubt &&
            __builtin_fabs(measured / rate - 1) <= rate_doubt + doubt + PLAUSIBLE_DRIFT) {
            __atomic_store(&rate, &measured, __ATOMIC_RELAXED);
            rate_doubt = doubt;
        }
    }
    TIM_STORE(stale_at, now.tick + ticks);
    double result = rate;
    tim_unlock();
    return result;
}

bool tim_ticks_rate_is_stale(uint64_t now)
{
    return now > TIM_LOAD(stale_at);
}

double tim_ticks_rate(uint64_t now)
{
    double known;
    __atomic_load(&rate, &known, __ATOMIC_RELAXED);
    return tim_ticks_rate_is_stale(now) ? tim_ticks_measure_rate() : known;
}

double tim_ticks_per_region(void)
{
    uint64_t best = UINT64_MAX;
    for (int attempt = 0; attempt < PAIR_ATTEMPTS; attempt++) {
        uint64_t start = tim_ticks();
        uint64_t stop = start;
        for (int i = 0; i < TIMED_READS; i++)
            stop = tim_ticks();
        best = TIM_MIN(best, tim_ticks_between(start, stop));
    }
    TIM_QUIET_FLOATS;
    volatile double ticks = 2 * REGION_OVER_READINGS * (double) best / TIMED_READS;
    return ticks;
}
