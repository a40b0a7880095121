/* The components whose code is in an adapter. Their names are known without it. Each function does
 * nothing for any other component, and those that return a text give the reason for a failure. */
#ifndef TIM_COMPONENTS_ADAPTED_H
#define TIM_COMPONENTS_ADAPTED_H

#include <timemory/component.h>

/* Describes each as a component without values, which lasts. Under tim_lock. */
void tim_adapted_visit(void (*visit)(const struct timemory_component *));
/* Fills that description in. */
const char *tim_adapted_load(const struct timemory_component *component);
/* After that, and before its first lap. */
const char *tim_adapted_prepare(const struct timemory_component *component);
/* False if another of them was given this reason before, so that a missing system costs one notice.
 * True for any other component. */
bool tim_adapted_is_news(const struct timemory_component *component, const char *reason);

#endif
