/* What libtimemory-compiler-instrument changes about the settings, as in 3.3. */
#include "api/core.h"

#include "base/runner.h"
#include "instrument/adapter.h"
#include "instrument/function.h"
#include "record/recorder.h"
#include "settings/settings.h"
#include "settings/variables.h"

static void suggest(enum tim_setting setting, const char *text)
{
    if (tim_setting_origin(setting) == TIM_FROM_DEFAULT)
        tim_setting_assign(setting, TIM_FROM_PROGRAM_DEFAULT, text);
}

void tim_api_start_compiled(void)
{
    if (!tim_runner_is_present()) {
        tim_settings_use_compiler_variables();
        if (*tim_setting_text(TIM_SETTING_OUTPUT_PATH))
            suggest(TIM_SETTING_OUTPUT_PREFIX, "compiler-");
        suggest(TIM_SETTING_OUTPUT_PATH, "timemory-compiler-instrumentation-output");
        suggest(TIM_SETTING_COUT_OUTPUT, "off");
        suggest(TIM_SETTING_THROTTLE_COUNT, "1000");
    }
    if (tim_recorder_is_started())
        tim_recorder_apply_settings();
    else
        tim_api_watch_whole_program();
    if (!tim_setting_flag(TIM_SETTING_ENABLED))
        return;
    tim_adapter_start();
    const char *components = tim_variable(TIM_COMPILER_COMPONENTS);
    bool throttles = !tim_runner_is_present();
    tim_functions_configure(&(struct timemory_function_options){
        .components = components && *components ? components : NULL,
        .throttle_count =
            throttles ? (uint64_t) tim_setting_integer(TIM_SETTING_THROTTLE_COUNT) : 0,
        .throttle_ns = (uint64_t) tim_setting_integer(TIM_SETTING_THROTTLE_VALUE),
    });
}
