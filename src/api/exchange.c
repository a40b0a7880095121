/* Loads what report/exchange.h offers as soon as the process is known to need it at its end. */
#include "report/exchange.h"

#include "base/spelling.h"
#include "record/source.h"
#include "settings/settings.h"

/* Its first use loads too, but that may come in a signal handler or an allocator. The lists are not
 * parsed, which would warn of components that the program has yet to register. */
static bool is_tracer_listed(void)
{
    for (int setting = TIM_SETTING_COMPONENTS; setting <= TIM_SETTING_KOKKOSP_COMPONENTS;
         setting++) {
        const char *list = tim_setting_text((enum tim_setting) setting);
        for (struct tim_word name; tim_word_next(&list, &name);)
            if (tim_word_equals(name, tim_word_of("perfetto_trace")) ||
                tim_word_equals(name, tim_word_of("perfetto")))
                return true;
    }
    return false;
}

static void follow_settings(void)
{
    if (tim_setting_flag(TIM_SETTING_ENABLED) &&
        (tim_setting_flag(TIM_SETTING_DIFF_OUTPUT) || is_tracer_listed()))
        tim_exchange_prepare();
}

const struct tim_source tim_source_exchange = {
    .follow_settings = follow_settings,
    .begin_trace = tim_exchange_prepare,
};
