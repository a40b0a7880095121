/* Whether a component or a tag is switched on. Any thread. */
#ifndef TIM_COMPONENTS_SWITCHES_H
#define TIM_COMPONENTS_SWITCHES_H

#include <timemory/component.h>

#define TIM_DEFAULT_TAG "project::timemory"

/* By its own switch and by every tag that it carries. */
bool tim_component_is_on(const struct timemory_component *component);

/* As timemory_tag_switch. A tag that cannot be kept is on for good. */
const int *tim_tag_switch(const char *name);
/* Brings those words up to date with the settings. */
void tim_tag_switches_refresh(void);
/* Warns about each TIMEMORY_TAG_ variable that no tag has used and that is nearly a standard one.
 */
void tim_tag_switches_check(void);

#endif
