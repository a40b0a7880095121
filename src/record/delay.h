/* The warm-up that `timemory run --delay` leaves out. Nothing wakes the process when it is over:
 * a thread or a timer of ours would change what the program may do. Until then its threads take
 * the slow path, which looks at the clock. */
#ifndef TIM_RECORD_DELAY_H
#define TIM_RECORD_DELAY_H

#include <stdbool.h>

/* Advances the generation when it first finds the delay over. */
bool tim_delay_is_running(void);

#endif
