/* The functions that are no longer measured, and the profile's records of them. The thread is
 * claimed. */
#ifndef TIM_INSTRUMENT_SWITCHED_OFF_H
#define TIM_INSTRUMENT_SWITCHED_OFF_H

#include "instrument/function.h"
#include "record/thread.h"

/* From now on its calls pass unmeasured on all threads, and its patch is removed. */
void tim_switch_off(struct tim_thread *self, struct tim_function *function,
                    enum tim_off_reason reason);
/* Stores those that the profile lacks: it is a forked child's, or did not exist then. Cheap. */
void tim_switched_off_catch_up(struct tim_thread *self);

#endif
