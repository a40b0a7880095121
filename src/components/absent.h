/* The components of timemory 3.3 that this build knows by name only. */
#ifndef TIM_COMPONENTS_ABSENT_H
#define TIM_COMPONENTS_ABSENT_H

#include <timemory/component.h>

/* Describes each as a component without values, which lasts. Under tim_lock. */
void tim_absent_components_visit(void (*visit)(const struct timemory_component *,
                                               const char *reason));

#endif
