#include "record/delay.h"

#include "base/runner.h"
#include "os/clock.h"
#include "record/recorder.h"

bool tim_delay_is_running(void)
{
    static bool is_over;

    if (!tim_runner_end_of_delay() || TIM_LOAD(is_over))
        return false;
    /* The one clock that the hosts of a run have in common. */
    if (tim_clock_ns(CLOCK_REALTIME) < tim_runner_end_of_delay())
        return true;
    if (!TIM_EXCHANGE(is_over, true))
        tim_recorder_advance_generation();
    return false;
}
