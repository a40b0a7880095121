#include "record/checkpoint.h"

#include "base/log.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/fork.h"
#include "os/process.h"
#include "record/intervals.h"
#include "record/recorder.h"
#include "record/store.h"
#include "settings/launch.h"
#include "settings/settings.h"

#define FIRST_COPY_SECONDS 0.5
#define LONGEST_NAP_NS (TIM_NS_PER_SECOND / 2)
#define LONGEST_INTERVAL_SECONDS 1e9

static int64_t interval_ns(void)
{
    double seconds = tim_setting_real(TIM_SETTING_CHECKPOINT_INTERVAL);
    return (int64_t) (TIM_MIN(seconds, LONGEST_INTERVAL_SECONDS) * TIM_NS_PER_SECOND);
}

static void warn_about_checkpoints(const char *step, int error)
{
    if (tim_store_needs_checkpoints())
        tim_warn("cannot %s for checkpoints: %s; the profile is written at the end", step,
                 tim_error_text(error));
    if (tim_setting_real(TIM_SETTING_INTERVAL) > 0)
        tim_warn("cannot %s for intervals: %s; a process has none", step, tim_error_text(error));
}

/* A program whose main thread called pthread_exit ends with its last thread, so ours must not be
 * that one. That is also why intervals share it. Returns whether to go on. */
static bool wait_for(int64_t ns)
{
    int64_t end = tim_clock_ns(CLOCK_MONOTONIC) + ns;
    for (; ns > 0; ns = end - tim_clock_ns(CLOCK_MONOTONIC)) {
        int64_t until_edge = tim_intervals_advance();
        tim_clock_sleep(TIM_MIN(TIM_MIN(ns, until_edge), LONGEST_NAP_NS));
        int last = tim_is_last_thread();
        if (last < 0)
            warn_about_checkpoints("read /proc", last);
        if (last || tim_recorder_is_closed())
            return false;
    }
    return true;
}

static void *copy_now_and_then(void *unused)
{
    /* Ranks spread their copies over the interval, to spare the shared file system. */
    double place = (double) TIM_MAX(tim_launch_rank(), 0) / tim_launch_size();
    int64_t first = (int64_t) (FIRST_COPY_SECONDS * (1 + place) * TIM_NS_PER_SECOND);
    int64_t wait = TIM_MIN(first, interval_ns());
    for (double share = 1 - place; wait_for(wait); share = 1) {
        if (tim_store_needs_checkpoints())
            tim_store_checkpoint(true);
        wait = TIM_MAX((int64_t) (share * (double) interval_ns()), 1);
    }
    return unused;
}

void tim_checkpoints_start(void)
{
    static uint32_t started_in_epoch;

    if (tim_recorder_is_closed() || (!tim_intervals_start() && !tim_store_needs_checkpoints()) ||
        TIM_EXCHANGE(started_in_epoch, tim_fork_epoch()) == tim_fork_epoch())
        return;
    int result = tim_start_helper_thread(copy_now_and_then);
    if (result < 0)
        warn_about_checkpoints("start a thread", result);
}
