/* Users' own components. */
#ifndef TIM_COMPONENTS_CUSTOM_H
#define TIM_COMPONENTS_CUSTOM_H

#include <timemory/component.h>

/* As timemory_component_register. Not under tim_lock. */
int tim_component_register(const struct timemory_component *given);

/* Loads each library of TIMEMORY_PLUGINS, which registers its components as it is loaded. Enters
 * the dynamic loader. */
void tim_plugins_load(void);

#endif
