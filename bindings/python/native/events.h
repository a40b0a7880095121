/* How the interpreter tells us of calls and lines: events_monitoring.c from Python 3.12 on, and
 * events_tracing.c before. They pass them to profilers.h. */
#ifndef TIM_PYTHON_EVENTS_H
#define TIM_PYTHON_EVENTS_H

#include "threads.h"

/* After a profiler has started or stopped. `has_new_choice`: lines that were of no interest may be
 * now. Returns 0, or -1 with an exception. */
int tim_events_follow_profilers(bool has_new_choice);

/* Asks to hear when this code is suspended and resumed, so that native regions get the right
 * parent too. If it returns true, the same thread calls the other when the lap has ended. */
bool tim_events_watch(struct tim_thread *thread, PyCodeObject *code);
void tim_events_unwatch(struct tim_thread *thread);

#endif
