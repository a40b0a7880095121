/* The components of timemory 3.3 that this build knows by name only. */
#ifndef TIM_COMPONENTS_ABSENT_H
#define TIM_COMPONENTS_ABSENT_H

#include <timemory/component.h>

struct tim_absent_component {
    struct timemory_component component; /* without values */
    const char *reason;
};

extern const struct tim_absent_component tim_absent_components[];
extern const size_t tim_absent_component_count;

#endif
