/* Telling the calls that libraries make on our behalf from the program's own. */
#ifndef TIM_OS_OWN_CALLS_H
#define TIM_OS_OWN_CALLS_H

#include "os/compiler.h"

/* While this is above zero, the thread's calls are our own and no hook should count them. */
extern TIM_HIDDEN TIM_THREAD_LOCAL unsigned tim_hooks_suppressed;

#endif
