/* Initialization, pausing and rereading the settings. */
#include "api/core.h"

#include "api/mpi.h"
#include "os/fork.h"
#include "record/recorder.h"
#include "record/thread.h"
#include "settings/launch.h"
#include "settings/settings.h"

static bool initialized;

void tim_api_reread_environment(bool only_if_started)
{
    if (tim_recorder_is_closed() || tim_fork_memory_is_borrowed())
        return;
    if (tim_recorder_is_started()) {
        tim_settings_read_environment();
        tim_recorder_apply_settings();
    } else if (!only_if_started) {
        tim_recorder_start();
    }
}

bool tim_api_initialize_once(int argc, const char *const *argv)
{
    if (tim_fork_memory_is_borrowed() || TIM_EXCHANGE(initialized, true))
        return false;
    if (argc < 0)
        tim_launch_read_command();
    else
        tim_launch_set_command(argc, argv);
    tim_api_reread_environment(false);
    tim_mpi_follow_initialization();

    /* This sets up outside any region. */
    struct tim_thread *self = tim_thread_enter_as_main();
    if (self) {
        if (tim_setting_flag(TIM_SETTING_ENABLED) && !tim_fork_is_child())
            tim_store_open();
        tim_thread_leave(self);
    }
    return true;
}

static void assign_defaults(const timemory_settings *defaults)
{
    const struct {
        enum tim_setting setting;
        int value;
        bool is_flag;
    } fields[] = {
        { TIM_SETTING_ENABLED, defaults->enabled, true },
        { TIM_SETTING_AUTO_OUTPUT, defaults->auto_output, true },
        { TIM_SETTING_FILE_OUTPUT, defaults->file_output, true },
        { TIM_SETTING_TEXT_OUTPUT, defaults->text_output, true },
        { TIM_SETTING_JSON_OUTPUT, defaults->json_output, true },
        { TIM_SETTING_COUT_OUTPUT, defaults->cout_output, true },
        { TIM_SETTING_PRECISION, defaults->precision, false },
        { TIM_SETTING_WIDTH, defaults->width, false },
        { TIM_SETTING_SCIENTIFIC, defaults->scientific, true },
    };
    for (size_t i = 0; i < TIM_COUNT_OF(fields); i++) {
        char text[16];
        snprintf(text, sizeof text, "%d",
                 fields[i].is_flag ? fields[i].value > 0 : fields[i].value);
        if (fields[i].value >= 0)
            tim_setting_assign(fields[i].setting, TIM_FROM_PROGRAM_DEFAULT, text);
    }
}

void tim_api_initialize(int argc, char **argv, const timemory_settings *defaults)
{
    if (tim_fork_memory_is_borrowed())
        return;
    if (defaults)
        assign_defaults(defaults);
    if (!tim_api_initialize_once(TIM_MAX(argc, 0), (const char *const *) argv) && defaults &&
        tim_recorder_is_started())
        tim_recorder_apply_settings();
}

bool tim_api_is_initialized(void)
{
    return TIM_ACQUIRE(initialized);
}

void tim_api_set_paused(bool paused)
{
    tim_recorder_start();
    tim_recorder_set_paused(paused);
}

bool tim_api_is_enabled(void)
{
    tim_recorder_start();
    return !TIM_LOAD(tim_paused);
}
