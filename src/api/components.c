/* Registering, finding and switching components. */
#include "api/core.h"

#include <errno.h>

#include "base/log.h"
#include "components/custom.h"
#include "components/switches.h"
#include "components/user_bundles.h"
#include "record/meter.h"
#include "record/recorder.h"
#include "record/secondary.h"
#include "settings/settings.h"

int tim_api_component_register(const struct timemory_component *component)
{
    int saved_errno = errno;
    int number = tim_component_register(component);
    /* The settings may already name it. */
    if (number >= 0 && tim_recorder_is_started())
        tim_recorder_advance_generation();
    errno = saved_errno;
    return number;
}

const struct timemory_component *tim_api_component_find(const char *name)
{
    tim_recorder_start();
    return tim_component_named(name);
}

const struct timemory_component *tim_api_component_next(const struct timemory_component *previous)
{
    tim_recorder_start();
    for (int number = previous ? previous->enumerator + 1 : 0; number < TIM_MAX_COMPONENTS;
         number++) {
        const struct timemory_component *component = tim_component_at(number);
        if (component && component->enumerator == number)
            return component;
    }
    return NULL;
}

const char *tim_api_component_unavailable(const struct timemory_component *component)
{
    const struct timemory_component *known =
        component ? tim_api_component_find(component->name) : NULL;
    return known ? tim_component_unavailable(known) : "it is not registered";
}

struct timemory_instance *tim_api_instance_sibling(const struct timemory_instance *self,
                                                   const char *name)
{
    return self ? (struct timemory_instance *) tim_meter_find(tim_instance_of(self)->meter,
                                                              tim_component_named(name))
                : NULL;
}

struct timemory_instance *tim_api_instance_secondary(struct timemory_instance *self,
                                                     const char *name)
{
    return self ? (struct timemory_instance *) tim_secondary_row(tim_instance_of(self), name)
                : NULL;
}

int tim_api_user_bundle_configure(const char *name, const char *components)
{
    const struct timemory_component *bundle = tim_api_component_find(name);
    if (!tim_is_user_bundle(bundle)) {
        tim_warn("'%.100s' is not a user bundle", name ? name : "(null)");
        return -ENOENT;
    }
    tim_user_bundle_configure(bundle, components);
    tim_recorder_advance_generation();
    return 0;
}

int tim_api_tag_set_enabled(const char *tag, bool enabled)
{
    tim_recorder_start();
    int result = tim_settings_switch_tag(tag, enabled);
    if (result == 0) {
        tim_tag_switches_refresh();
        tim_recorder_advance_generation();
    }
    return result;
}

const int *tim_api_tag_switch(const char *tag)
{
    tim_recorder_start();
    return tim_tag_switch(tag);
}
