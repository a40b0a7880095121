#include "record/recorder.h"

#include <timemory/region.h>

#include "base/log.h"
#include "components/custom.h"
#include "components/switches.h"
#include "os/fork.h"
#include "os/lock.h"
#include "record/budget.h"
#include "record/checkpoint.h"
#include "record/source.h"
#include "record/store.h"
#include "record/ticks.h"
#include "settings/settings.h"

int tim_paused;
/* The macros' copy. It can be the executable's variable, or shared with another copy of the
 * library, so the library's own tests do not rely on it. */
int timemory_paused;

static bool started;
static bool closed;
static bool enabled_by_settings = true;
static uint32_t last_generation;

void tim_recorder_advance_generation(void)
{
    tim_lock();
    last_generation = last_generation + 2 ? last_generation + 2 : 2;
    TIM_PUBLISH(*tim_fork_wiped_word(), last_generation);
    tim_unlock();
}

uint32_t tim_recorder_generation(void)
{
    if (!TIM_ACQUIRE(*tim_fork_wiped_word()))
        tim_recorder_advance_generation();
    return TIM_ACQUIRE(*tim_fork_wiped_word());
}

void tim_recorder_set_paused(bool paused)
{
    /* Without a lock, since programs pause in loops. Closing may race, and must win. */
    do {
        paused = paused || tim_recorder_is_closed();
        __atomic_store_n(&tim_paused, paused, __ATOMIC_SEQ_CST);
        TIM_STORE(timemory_paused, paused);
    } while (!paused && tim_recorder_is_closed());
}

static void apply_settings(void)
{
    tim_lock();
    bool enabled = tim_setting_flag(TIM_SETTING_ENABLED);
    if (enabled != enabled_by_settings) /* rereading must not undo timemory_pause */
        tim_recorder_set_paused(!enabled);
    enabled_by_settings = enabled;
    tim_tag_switches_refresh();
    tim_budget_apply_settings();
    tim_store_follow_settings();
    tim_recorder_advance_generation();
    tim_unlock();
}

void tim_recorder_apply_settings(void)
{
    tim_plugins_load();
    apply_settings();
    tim_checkpoints_start();
    tim_sources_follow_settings();
}

void tim_recorder_start(void)
{
    if (tim_recorder_is_started())
        return;
    tim_settings_read_environment();
    tim_plugins_load();
    tim_lock();
    if (!started) {
        tim_ticks_start();
        apply_settings();
        if (tim_setting_flag(TIM_SETTING_BANNER))
            tim_inform("started");
        TIM_PUBLISH(started, true);
    }
    tim_unlock();
    tim_sources_follow_settings();
}

bool tim_recorder_is_started(void)
{
    return TIM_ACQUIRE(started);
}

void tim_recorder_close(void)
{
    __atomic_store_n(&closed, true, __ATOMIC_SEQ_CST);
    tim_recorder_set_paused(true);
    tim_recorder_advance_generation();
}

bool tim_recorder_is_closed(void)
{
    return __atomic_load_n(&closed, __ATOMIC_SEQ_CST);
}
