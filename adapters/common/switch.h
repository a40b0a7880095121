/* A profiler that runs while any thread of the process is in one of the component's regions. */
#ifndef TIM_COMMON_SWITCH_H
#define TIM_COMMON_SWITCH_H

#include <pthread.h>

#include "common/adapter.h"
#include "common/libc.h"

struct tim_switch {
    /* One call at a time. There is no `turn_off` after a `turn_on` that gave false. */
    bool (*turn_on)(void);
    void (*turn_off)(void);
    /* Each process has a profiler of its own, which is off during a fork, so that the child
     * inherits neither its file nor its locks. Otherwise a child leaves its parent's alone. */
    bool is_per_process;

    pthread_mutex_t lock;
    struct tim_switch *next;
    uint32_t epoch; /* of the process whose regions count */
    uint64_t regions;
    bool is_on;
    bool is_held_for_fork;
    bool is_interrupted;
    bool is_finished;
    int cancel_state;
};

/* Until the next outermost region. */
void tim_switch_turn_off(struct tim_switch *power);

/* If a region is open and `turn_on` gave false. */
void tim_switch_try_again(struct tim_switch *power);

void tim_switch_init(const struct timemory_component *component);
void tim_switch_start(struct timemory_instance *self);
void tim_switch_stop(struct timemory_instance *self);
void tim_switch_finalize(const struct timemory_component *component);

/* So that no other component measures a profiler's start, or the writing of its file. */
#define TIM_OUTERMOST (1 << 20)

/* clang-format off */
#define TIM_SWITCH(...) { __VA_ARGS__, .lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP }
#define TIM_SWITCHES(power, priority) \
    TIM_SWITCHES_WITH(power, priority, tim_switch_start, tim_switch_stop)
#define TIM_SWITCHES_WITH(power, priority, start, stop) \
    .data = &(power), .state_size = sizeof(uint32_t), \
    .start_priority = -(priority), .stop_priority = (priority), \
    .operations = { [TIMEMORY_START] = (start), [TIMEMORY_STOP] = (stop) }, \
    .global_init = tim_switch_init, .global_finalize = tim_switch_finalize
/* clang-format on */

#endif
