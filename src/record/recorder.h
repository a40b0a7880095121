/* The recorder's process-wide state: started, paused, closed, and which settings are in force. */
#ifndef TIM_RECORD_RECORDER_H
#define TIM_RECORD_RECORDER_H

#include "os/compiler.h"

/* Nonzero while paused or disabled, and for good once closed. */
extern TIM_HIDDEN int tim_paused;

/* Reads the settings on the first call. Creates no file. */
void tim_recorder_start(void);
/* To follow any change of a setting. Not under tim_lock. */
void tim_recorder_apply_settings(void);
/* Makes every thread choose its components again. */
void tim_recorder_advance_generation(void);
/* An even number, never 0, that changes with the settings, at a fork and on closing. The fork-wiped
 * word mirrors it, so the markers notice all three with one comparison. */
uint32_t tim_recorder_generation(void);

void tim_recorder_set_paused(bool paused);
/* From now on nothing is recorded, though another thread may be finishing a lap. */
void tim_recorder_close(void);
bool tim_recorder_is_closed(void);
bool tim_recorder_is_started(void);

#endif
