/* A thread of ours sets up, waits and detaches, so that none of the program's is needed for it, and
 * so that the command may die at any moment. */
#include "api/attach.h"

#include <sys/prctl.h>

#include "api/core.h"
#include "base/attachment.h"
#include "base/runner.h"
#include "instrument/adapter.h"
#include "os/clock.h"
#include "os/lock.h"
#include "os/own_calls.h"
#include "os/process.h"
#include "os/syscall.h"
#include "record/location.h"
#include "record/recorder.h"
#include "record/store.h"
#include "settings/variables.h"

#define NAP_NS (TIM_NS_PER_SECOND / 50)
#define SHORT_NAP_NS 200000

bool tim_api_is_attaching(void)
{
    char name[16] = "";
    TIM_SYSCALL(prctl, PR_GET_NAME, name, 0, 0, 0);
    return strcmp(name, TIM_ATTACHING_THREAD) == 0;
}

/* The program's own environment stays as it is, for itself and for its children. */
static void take_settings(void)
{
    tim_variables_take_from(tim_attachment->strings + strlen(tim_attachment->strings) + 1);
    tim_variables_refresh();
    tim_runner_attach_to(tim_variable(TIM_RUNNER_VARIABLE));
}

static bool is_to_go_on(void)
{
    return !TIM_ACQUIRE(tim_attachment->wants_to_detach) && tim_attachment_has_command() &&
           tim_is_last_thread() <= 0;
}

static void detach(void)
{
    tim_api_finalize_at_exit();
    struct tim_location_trace unused;
    tim_lock();
    tim_location_release(&unused);
    tim_unlock();
    tim_adapter_stop();
}

static void *stay_attached(void *unused)
{
    tim_hooks_suppressed++;
    /* The borrowed thread blocks all signals, and the sampler leaves such a thread alone. */
    while (!TIM_ACQUIRE(tim_attachment->has_returned_thread) && tim_attachment_has_command())
        tim_clock_sleep(SHORT_NAP_NS);
    take_settings();
    /* Until all is patched, calls would get the wrong parents. */
    tim_recorder_set_paused(true);
    tim_api_watch_whole_program();
    /* Nobody would ever detach from a child. */
    pthread_atfork(NULL, NULL, tim_api_finalize_abruptly);
    tim_store_open();
    tim_recorder_set_paused(false);
    TIM_PUBLISH(tim_attachment->phase, TIM_ATTACHMENT_MEASURING);

    while (is_to_go_on())
        tim_clock_sleep(NAP_NS);
    detach();
    TIM_PUBLISH(tim_attachment->phase, TIM_ATTACHMENT_DETACHED);
    return unused;
}

void tim_api_attach(void *argument)
{
    struct tim_attachment *attachment = argument;
    if (tim_recorder_is_started() ||
        !TIM_REPLACE(tim_attachment, &(struct tim_attachment *){ NULL }, attachment)) {
        TIM_PUBLISH(attachment->phase, TIM_ATTACHMENT_TAKEN);
    } else if (tim_start_helper_thread(stay_attached) < 0) {
        TIM_PUBLISH(tim_attachment, NULL);
        TIM_PUBLISH(attachment->phase, TIM_ATTACHMENT_NO_THREAD);
    }
}
