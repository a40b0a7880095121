/* Sampling by elapsed time. A signal would cut a blocked thread's call short, so a helper thread
 * looks at each thread instead. The time of a blocked one goes to a copy of its stack. That of a
 * running one, or one that waits for a processor, goes to its own next sample. */
#ifndef TIM_SAMPLE_BLOCKED_H
#define TIM_SAMPLE_BLOCKED_H

#include <stdbool.h>

void tim_blocked_watch(bool is_on);
bool tim_blocked_is_watched(void);
/* Starts the helper, once in each process. `has_hooks` says whether tim_hooks_apply has worked. */
void tim_blocked_start(bool has_hooks);

#endif
