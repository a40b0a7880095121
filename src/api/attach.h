/* The side of `timemory run --pid` that is in the process. */
#ifndef TIM_API_ATTACH_H
#define TIM_API_ATTACH_H

#include <stdbool.h>

/* See timemory/unstable.h. */
void tim_api_attach(void *argument);
/* Whether this thread is loading the library for that. */
bool tim_api_is_attaching(void);

#endif
