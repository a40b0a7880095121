#ifndef TIM_COMPONENTS_TRACKERS_H
#define TIM_COMPONENTS_TRACKERS_H

#include <timemory/component.h>

/* Gives a user's component the state and the operations of a data tracker. */
void tim_make_tracker(struct timemory_component *component);

#endif
