/* Where another thread is blocked, from /proc. A second helper thread opens the files in a table of
 * descriptors of its own: the program may count on which number it gets next. For one caller. */
#ifndef TIM_SAMPLE_THREAD_STATE_H
#define TIM_SAMPLE_THREAD_STATE_H

#include <sys/types.h>

#include "os/compiler.h"

struct tim_thread_state {
    enum {
        TIM_THREAD_UNKNOWN,
        TIM_THREAD_RUNNING,
        TIM_THREAD_BLOCKED
    } kind;
    uintptr_t stack;
    uintptr_t instruction; /* inside the one that has blocked */
    int64_t reader_cpu_ns; /* what finding out has cost the second helper */
};

/* Returns 0 or a negative errno value. */
int tim_thread_states_open(void);
struct tim_thread_state tim_thread_state_of(pid_t thread);
void tim_thread_states_close(void);

#endif
