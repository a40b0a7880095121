#ifndef TIM_FORWARD_PROCESS_AGE_H
#define TIM_FORWARD_PROCESS_AGE_H

#include <stdbool.h>

/* Whether the file was written after this process's first tick, whichever program it ran then. */
bool tim_is_younger_than_process(const char *path);

#endif
