/* The ends of a process that run no destructor: exec and _exit. */
#ifndef TIM_INTERCEPT_PROCESS_H
#define TIM_INTERCEPT_PROCESS_H

#include <stdbool.h>

/* Both may be called from a signal handler, and `exiting` also in a vfork child. */
struct tim_process_endings {
    void (*exiting)(void);
    /* With true before an exec, and with false after one that failed. */
    void (*replacing)(bool begins);
};

/* Once. `endings` must last. Enters the dynamic loader. */
void tim_process_watch_endings(const struct tim_process_endings *endings);

#endif
