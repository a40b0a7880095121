/* TIMEMORY_MALLOC and TIMEMORY_GPU together also follow the memory of devices. */
#include "components/registry.h"
#include "record/source.h"
#include "settings/settings.h"

static void prepare(const char *name)
{
    const struct timemory_component *component = tim_component_named(name);
    if (component) /* looking it up needs memory */
        tim_component_prepare(component);
}

/* A machine has one of the two at most, and cupti_activity says what is wrong with CUPTI. */
static void follow_settings(void)
{
    if (tim_setting_flag(TIM_SETTING_MALLOC) && tim_setting_flag(TIM_SETTING_GPU) &&
        tim_setting_flag(TIM_SETTING_ENABLED)) {
        prepare("cuda_memory");
        prepare("hip_memory");
    }
}

const struct tim_source tim_source_device_memory = { .follow_settings = follow_settings };
