/* Before Python 3.12, the function profiler evaluates frames (PEP 523) where it can. That costs a
 * third of what a profile hook does, and leaves that hook to other tools. */
#ifndef TIM_PYTHON_EVENTS_FRAMES_H
#define TIM_PYTHON_EVENTS_FRAMES_H

#include "native.h"

/* Whether it does so now. */
extern bool tim_evaluates_frames;

/* Begins if that is wanted and possible, and otherwise ends. */
void tim_evaluate_frames(bool is_wanted);

/* events_tracing.c: takes over for as long as the profiler runs. Returns 0, or -1 with an
 * exception. */
int tim_fall_back_on_profile_hooks(void);

#endif
