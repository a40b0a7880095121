#ifndef TIM_RECORD_CHECKPOINT_H
#define TIM_RECORD_CHECKPOINT_H

/* Starts the thread that copies the profile to the output folder now and then, if it is needed and
 * not there yet. Not under tim_lock. */
void tim_checkpoints_start(void);

#endif
