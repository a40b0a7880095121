/* What finalization needs of signals_crash.c. */
#ifndef TIM_SAMPLE_CRASH_H
#define TIM_SAMPLE_CRASH_H

void tim_crash_set_finalizer(void (*finalize)(void));
/* Calls it. During a report, a step that crashes or takes too long is abandoned. */
void tim_crash_attempt(void (*step)(void));

#endif
