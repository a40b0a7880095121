/* Whether a fatal signal is being reported. It may have struck inside malloc, stdio or the dynamic
 * loader, so from then on nothing may call them. */
#ifndef TIM_OS_DYING_H
#define TIM_OS_DYING_H

#include <stdbool.h>

/* True for the first caller in this process. */
bool tim_dying_begin(void);
bool tim_is_dying(void);
bool tim_dying_is_this_thread(void);
/* Never returns if another thread is reporting: the process has to end by that one's signal. */
void tim_dying_stand_aside(void);

#endif
