/* The functions of <timemory/signals.h>. */
#include "sample/signals.h"

#include "api/core.h"
#include "api/options.h"
#include "record/recorder.h"

int tim_api_signals_enable(const struct timemory_signals_options *options)
{
    struct timemory_signals_options known;
    int result = tim_options_read(&known, sizeof known, options, "timemory_signals_options");
    if (result < 0)
        return result;
    int saved_errno = errno;
    tim_recorder_start();
    result = tim_signals_enable(known.signals);
    errno = saved_errno;
    return result;
}

void tim_api_signals_disable(void)
{
    tim_signals_disable();
}

timemory_exit_action tim_api_signals_set_action(timemory_exit_action action)
{
    return tim_crash_set_action(action);
}
